/* Calls a C function through the loop that was compiled for its signature. */
#include "harness/worker/caller.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

static void *function;
static void (*loop)(void *function, void **values, uint64_t times);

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
    if (function && !(job_get(job, "symbol_is_default", 0) && is_from_c_library(function))) return true;
    error_set(err, ERR_FAILED, "the kernel's code defines no function \"%s\"", symbol);
    return fail_hint(err, "name it with the symbol key; it must not be static, and in C++ it needs extern \"C\"");
}

static bool run(void *values, uint64_t times, struct error *err) {
    (void)err;
    loop(function, values, times);
    return true;
}

const struct caller c_caller = {.name = "c", .open = open_kernel, .run = run};
