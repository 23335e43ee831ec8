/* One build of one case, and the worker process that runs it at the moment. A pair has two sides. */
#pragma once

#include "harness/measure/pages.h"
#include "harness/measure/worker.h"

struct side {
    struct arena *arena;
    const char *cache_folder;
    const char *folder;   /* its own, where its kind has a run() hook; there from the first side_start() */
    struct strings words; /* for the next process's job, beside the program's settings */
    const struct topology *topology;
    const struct placement *placement;
    const struct function *function; /* for its arguments */
    const struct program *program;
    struct dataset *data; /* laid out */
    bool cold;
    double timeout;
    double set_up_timeout;              /* if it is longer than that of a call */
    struct set_up_cost *set_up_cost;    /* see set_up.h; may be NULL */
    double set_up_seconds;              /* in its last process */
    struct strings counters;            /* for the next process to count */
    const struct movable_code *movable; /* see moving.h; NULL if its code stays in place */
    unsigned code_offset;               /* then, that of its next turn */
    struct worker worker;
    double loaded_at;    /* when this process became ready, by clock_now() */
    uint64_t calls;      /* that this process has made */
    double call_seconds; /* roughly, once an engine has found out */
    bool weighs_exactly; /* the memory of each process's first call; its times then count for nothing */
    bool has_peak_memory;
    double peak_memory; /* of that call */
    size_t printed;     /* bytes, over all processes so far */
};

/* Starts a process on the pages, confined to the placement, and loads and sets up the kernel. The counters' states are
 * then in worker.reply. Call side_stop() whether or not this succeeds. */
bool side_start(struct side *side, const struct pages *pages, struct error *err);
/* Times batches, and leaves the answer in worker.reply.run. The threads that a process's first call starts are pinned.
 * The request's operation may be left out. */
bool side_run(struct side *side, struct request request, struct error *err);
/* Its two halves, for two sides that run at once. */
void side_send(struct side *side, struct request request);
bool side_await(struct side *side, struct error *err);
/* side_run() for a single call. */
bool side_call(struct side *side, struct error *err);
/* Of a call in that batch of the last answer, without the time that others had the CPU; above zero. */
double side_own_seconds(const struct side *side, size_t batch);
void side_stop(struct side *side);
