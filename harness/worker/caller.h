/* A kind of kernel, on bench-worker's side: how its code is loaded and called. Each is named in callers.c.
 * A worker opens one kernel, so a caller keeps that in statics. The worker exits without closing anything.
 * Failures are ERR_FAILED, or ERR_SKIPPED where a device is missing. */
#pragma once

#include "harness/worker/protocol.h"

struct caller {
    const char *name;
    /* Loads the job's "symbol" from its "library", and gives that library's handle, or NULL if there is none. */
    bool (*open)(struct arena *arena, void **library, const struct worker_job *job, struct error *err);
    /* Prepares one set of arguments, and returns the `call` that the other hooks get. values[i] is the address of
     * buffer or scalar i. It runs once for each copy of the inout buffers. If it is NULL, `call` is `values` itself. */
    void *(*bind)(struct arena *arena, const struct worker_job *job, void **values);
    /* The only timed operation. Returns once all work has finished. */
    bool (*run)(void *call, uint64_t times, struct error *err);

    /* For a kernel that works on memory of its own; either may be NULL. put() takes the buffers' content before each
     * timed section, and get() brings the results back at the end of a request. */
    bool (*put)(void *call, struct error *err);
    bool (*get)(void *call, struct error *err);

    /* Needed only by a kind that takes `setup` and `teardown`. *exists is false if an optional set-up is not there. */
    bool (*set_up)(void *call, bool *exists, struct error *err);
    void (*tear_down)(void);

    /* Only for a model: makes so many calls, and describes one as OP_KERNELS replies. Nothing is timed after it. */
    bool (*time_kernels)(void *call, uint64_t times, struct text *out, struct error *err);
};

/* NULL if there is none of that name. */
const struct caller *caller_find(const char *name);
/* dlopen, resolving every symbol now so that none is missed in the middle of a call. */
bool caller_load_library(void **library, const char *path, bool global, struct error *err);
/* open() names each variable through which it will call the kernel's code, the timed function first. The worker
 * changes them when it moves that code. */
void caller_add_entry(void **variable);
/* set_up() names what it made, in which pointers to the kernel's code are then changed too. It need be no address. */
void caller_set_handle(void *made);
void *caller_handle(void);
/* NULL after the last. */
void **caller_entry(size_t index);
