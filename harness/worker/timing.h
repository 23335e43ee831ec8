/* The timed calls. */
#pragma once

#include "harness/worker/caller.h"

struct timing {
    const struct worker_job *job;
    const struct caller *caller;
    char *pages;
    struct call **calls; /* one for each copy of the inout buffers */
    bool in_place;
};

/* Loads the job's kernel and binds it to the pages. *library is the kernel's handle from dlopen. */
bool timing_open(struct arena *arena, struct timing *timing, void **library, const struct worker_job *job, char *pages,
                 struct error *err);
bool timing_run(const struct timing *timing, const struct request *request, struct run_reply *reply, struct error *err);
bool timing_run_engine(const struct timing *timing, const struct request *request, struct run_reply *reply,
                       struct error *err);
