/* What OP_COUNT asks and answers. Both lie in a file that comes with the request, since a packet is too small:
 * bench-run writes a count_plan, and the worker replaces it with a count_report and its blocks. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Events in a model of this machine. */
enum modelled_event { L1_MISSES, L2_MISSES, LLC_MISSES, TLB_MISSES, MISPREDICTIONS, MODELLED_EVENT_COUNT };

enum { MOST_CACHE_LEVELS = 3 };

struct cache_shape {
    uint64_t bytes;
    unsigned ways;
};

/* The first request of a process warms the model, and its plan holds for the later ones. */
struct count_plan {
    double model_seconds; /* for two calls; 0 for no model */
    bool caches_only;     /* no TLB and no branch predictor */
    unsigned line_bytes;  /* a power of two */
    unsigned level_count;
    struct cache_shape levels[MOST_CACHE_LEVELS];
};

struct count_report {
    char absent[256];  /* why the call was not counted, or empty */
    char inexact[256]; /* why the model's events are only estimates, or empty */
    uint8_t is_threaded;
    double seconds, modelled_share;
    uint64_t system_calls;
};

/* Followed by its code, and by its library's path without a NUL. Each thread reports its own blocks. */
struct reported_block {
    uint64_t address;
    uint32_t bytes, instructions, path_length;
    uint64_t executions, repeats;
    uint64_t events[MODELLED_EVENT_COUNT];
};
