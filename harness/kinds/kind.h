/* A kind of kernel: how its code is loaded and called. The harness does the rest.
 * To add one, write a file here, and name it in registry.c and in harness/CMakeLists.txt. */
#pragma once

#include "harness/worker/protocol.h"

struct kernel;
struct call;

struct kind {
    const char *name;
    bool has_runtime; /* takes the `runtime` key */
    /* In bench-run: C source that is compiled for this function and named in the job as "glue". May be NULL. */
    const char *(*glue)(struct arena *arena, const struct function *function);

    /* The rest runs in bench-worker, which exits without closing anything. Failures are ERR_FAILED. */

    /* Loads the job's "symbol" from its "library", and gives that library's handle too. */
    bool (*open)(struct arena *arena, struct kernel **kernel, void **library, const struct job *job, struct error *err);
    /* Prepares all that a call needs. values[i] is the address of buffer or scalar i. */
    struct call *(*bind)(struct arena *arena, struct kernel *kernel, const struct job *job, void **values);
    /* The only timed operation. Returns once all work has finished. */
    bool (*run)(struct call *call, uint64_t times, struct error *err);
};

/* NULL if there is none of that name. */
const struct kind *kind_find(const char *name);
struct strings kind_names(struct arena *arena);

/* dlopen, resolving every symbol now so that none is missed in the middle of a call. */
bool kind_load_library(void **library, const char *path, bool global, struct error *err);
