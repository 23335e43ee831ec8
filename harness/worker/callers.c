#include "harness/worker/caller.h"

#include <dlfcn.h>

extern const struct caller c_caller, command_caller, taco_caller, tvm_caller, tvm_vm_caller, xrt_caller;
static const struct caller *const callers[] = {&c_caller,   &command_caller, &taco_caller,
                                               &tvm_caller, &tvm_vm_caller,  &xrt_caller};

const struct caller *caller_find(const char *name) {
    for (size_t i = 0; i < ARRAY_LEN(callers); i++)
        if (text_equal(callers[i]->name, name)) return callers[i];
    return NULL;
}

bool caller_load_library(void **library, const char *path, bool global, struct error *err) {
    *library = dlopen(path, RTLD_NOW | (global ? RTLD_GLOBAL : RTLD_LOCAL));
    if (*library) return true;
    const char *reason = dlerror();
    error_set(err, ERR_FAILED, "cannot load the library: %s", reason);
    if (strstr(reason, "undefined symbol")) error_set_hint(err, "add what defines it to source, ldflags or pkg_config");
    return false;
}

static struct arena arena;
static void ***entries;
static size_t entry_count;

void caller_add_entry(void **variable) {
    *ARENA_PUSH(&arena, entries, entry_count) = variable;
}

static void *handle;

void caller_set_handle(void *made) {
    handle = made;
}

void *caller_handle(void) {
    return handle;
}

void **caller_entry(size_t index) {
    return index < entry_count ? entries[index] : NULL;
}
