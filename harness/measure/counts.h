/* What one call of a kernel executes, counted exactly and without the CPU's counters. */
#pragma once

#include "harness/measure/side.h"

/* Events in a model of this machine. */
enum modelled_event { L1_MISSES, L2_MISSES, LLC_MISSES, TLB_MISSES, MISPREDICTIONS, MODELLED_EVENT_COUNT };

/* Instructions that run one after the other. Blocks may overlap, and each execution counts in only one. */
struct block_count {
    const char *library; /* its path */
    uint64_t address;    /* as in that file's symbols */
    unsigned bytes, instructions;
    uint64_t executions;
    uint64_t events[MODELLED_EVENT_COUNT];
};

struct counts {
    const char *absent; /* why nothing could be counted, or NULL */
    uint64_t instructions;
    /* The share of the call that the model saw, in windows spread over it. Below 1, the events are scaled up from those
     * windows, and are estimates that no metric may hold. At 0 there are none. */
    double modelled_share;
    uint64_t events[MODELLED_EVENT_COUNT];
    struct block_count *blocks;
    size_t block_count;
};

/* Counts a call in a fresh process, with warm caches unless the side is cold, and checks its output. The model gets
 * about `model_seconds`, or all the time that it needs for INFINITY. Whatever only stops the counting is told in
 * `absent`. The counts live in the arena. */
bool counts_take(struct arena *arena, struct counts *counts, struct side *side, double model_seconds,
                 struct error *err);
