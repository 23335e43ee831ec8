/* One side's samples over many trials, on their way to the metrics of its case. */
#pragma once

#include "harness/measure/tail.h"
#include "harness/measure/trial.h"

/* Starts with its first three members set. */
struct tally {
    struct arena *arena; /* the result's */
    struct arena *scratch;
    struct case_result *result;
    struct metric *metrics;
    size_t metric_count;
    double *peaks; /* of memory, one for each process */
    size_t peak_count;
    size_t processes;
    const struct engine *engine;
    uint64_t batch, calls;
    size_t printed; /* bytes */
    struct tail tail;
    bool shows_tail; /* the caller may set it, where rare calls have decided a verdict */
};

/* The first sample must have been observed: it tells the result how the case ran. */
void tally_add(struct tally *tally, const struct sample *sample);
/* Adds the metrics to the result, and says there how it was timed unless the result had metrics before. */
void tally_finish(const struct tally *tally);
