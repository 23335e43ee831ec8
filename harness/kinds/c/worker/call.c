/* Calls a C function through the loop that was compiled for its signature. */
#include "harness/worker/caller.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

static void *function, *setup, *teardown, *handle;
static bool takes_handle;
static void (*loop)(void *function, void **values, uint64_t times, void *handle);
static void *(*call_setup)(void *setup, void **values);

/* dlsym also searches what the library links. That lets a suite time cblas_sgemm with no wrapper, but a kernel
 * named "copy" or "exp" that is missing from its source must not turn into the C library's. */
static bool is_from_c_library(void *address) {
    Dl_info place;
    const char *slash = dladdr(address, &place) ? strrchr(place.dli_fname, '/') : NULL;
    return slash && (text_starts(slash, "/libc.so") || text_starts(slash, "/libm.so"));
}

/* A child that the kernel forks and lets return would go on calling it, and double the processes with each call.
 * Without the loop's page it dies instead. */
static void hide_from_children(char *code) {
    size_t page = (size_t)getpagesize();
    madvise(code - (uintptr_t)code % page, page, MADV_DONTFORK);
}

static bool find_for_state(void **found, void *library, const struct worker_job *job, const char *key,
                           struct error *err) {
    const char *symbol = job_get(job, key, 0);
    *found = symbol ? dlsym(library, symbol) : NULL;
    /* The library's malloc() is the process's, which need not be the C library's. */
    if (*found && is_from_c_library(*found)) *found = text_equal(symbol, "free") ? dlsym(RTLD_DEFAULT, symbol) : NULL;
    if (*found || !symbol || job_get(job, "setup_is_optional", 0)) return true;
    error_set(err, ERR_FAILED, "the kernel's code defines no function \"%s\", which is its %s", symbol, key);
    return fail_hint(err, "it must not be static, and in C++ it needs extern \"C\"");
}

static bool open_state(void *library, void *loop_library, const struct worker_job *job, struct error *err) {
    takes_handle = job_get(job, "handle", 0) != NULL;
    call_setup = dlsym(loop_library, "plumbline_set_up");
    caller_add_entry(&teardown);
    return find_for_state(&setup, library, job, "setup", err) &&
           find_for_state(&teardown, library, job, "teardown", err);
}

static bool open_kernel(struct arena *arena, void **library, const struct worker_job *job, struct error *err) {
    (void)arena;
    const char *symbol = job_get(job, "symbol", 0);
    void *loop_library = NULL;
    /* Generators often link without -lm, and count on the host to have it. */
    if (!caller_load_library(library, "libm.so.6", true, err) ||
        !caller_load_library(&loop_library, job_get(job, "glue", 0), false, err) ||
        !caller_load_library(library, job_get(job, "library", 0), false, err))
        return false;
    function = dlsym(*library, symbol);
    caller_add_entry(&function);
    loop = dlsym(loop_library, "plumbline_loop");
    hide_from_children((char *)loop);
    if (function && !(job_get(job, "symbol_is_default", 0) && is_from_c_library(function)))
        return open_state(*library, loop_library, job, err);
    error_set(err, ERR_FAILED, "the kernel's code defines no function \"%s\"", symbol);
    if (strpbrk(symbol, "*?[")) return fail_hint(err, "a name is a pattern only with kind = \"tvm\", or with include");
    return fail_hint(err, "name it with the symbol key; it must not be static, and in C++ it needs extern \"C\"");
}

static bool run(void *values, uint64_t times, struct error *err) {
    (void)err;
    loop(function, values, times, handle);
    return true;
}

static bool set_up(void *values, bool *exists, struct error *err) {
    *exists = setup != NULL;
    if (!setup) return true;
    handle = call_setup(setup, values);
    if (takes_handle) caller_set_handle(handle);
    return handle || !takes_handle || fail(err, ERR_FAILED, "it returned NULL");
}

static void tear_down(void) {
    void (*drop)(void *handle) = teardown;
    if (setup && drop) drop(handle);
}

const struct caller c_caller = {.name = "c", .open = open_kernel, .run = run, .set_up = set_up, .tear_down = tear_down};
