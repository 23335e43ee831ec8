/* One build of one case on its way through fresh processes. A pair has two. */
#pragma once

#include "harness/measure/pages.h"
#include "harness/measure/worker.h"

struct side {
    struct arena *arena;
    const char *cache_folder;
    const char *folder;   /* its own, where its kind is measured in visits; there from the first side_start() */
    struct strings words; /* for the next process's job, beside the program's settings */
    const struct topology *topology;
    const struct placement *placement;
    const struct function *function; /* for its arguments */
    const struct program *program;
    struct dataset *data; /* laid out */
    bool cold;
    double timeout;
    bool through_gbench;
    struct strings counters; /* for the next process to count */
    struct worker worker;
    size_t printed; /* bytes, over all processes so far */
};

/* Starts a process on the pages, confined to the placement, and loads the kernel. The counters' states are then in
 * worker.reply. Call side_stop() whether or not this succeeds. */
bool side_start(struct side *side, const struct pages *pages, struct error *err);
/* Poisons the outputs, makes one call and verifies the buffers; then pins the threads that the call started. */
bool side_check(struct side *side, const struct pages *pages, unsigned round, struct error *err);
/* Times batches. The answer is in worker.reply.run. */
bool side_run(struct side *side, struct request request, struct error *err);
void side_stop(struct side *side);
