#include "harness/kinds/kind.h"

#include <dlfcn.h>

extern const struct kind c_kind, tvm_kind;

static const struct kind *const kinds[] = {&c_kind, &tvm_kind};

const struct kind *kind_find(const char *name) {
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++)
        if (text_equal(kinds[i]->name, name)) return kinds[i];
    return NULL;
}

struct strings kind_names(struct arena *arena) {
    struct strings names = {0};
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++) strings_push(arena, &names, kinds[i]->name);
    return names;
}

bool kind_load_library(void **library, const char *path, bool global, struct error *err) {
    *library = dlopen(path, RTLD_NOW | (global ? RTLD_GLOBAL : RTLD_LOCAL));
    if (*library) return true;
    const char *reason = dlerror();
    error_set(err, ERR_FAILED, "cannot load the library: %s", reason);
    if (strstr(reason, "undefined symbol")) error_set_hint(err, "add what defines it to source, ldflags or pkg_config");
    return false;
}
