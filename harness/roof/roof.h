/* The most that some of this machine's CPUs can compute and move. docs/roof.md has the method. */
#pragma once

#include "harness/measure/placement.h"
#include "harness/roof/loops.h"

enum { MOST_LEVELS = 6 };

/* A level of cache, or memory. */
struct memory_level {
    const char *name;
    uint64_t capacity;  /* in bytes, of all that the CPUs reach; 0 for memory */
    size_t probe_bytes; /* what each thread passes over to measure it */
    double read;        /* GB/s of loads alone */
    double bandwidth;   /* GB/s of loads and stores, in their best mix */
};

struct roof {
    hwloc_const_bitmap_t cpus;
    const char *instructions; /* the vector unit that reached gflops[FLOAT32] */
    double gflops[PRECISION_COUNT];
    struct memory_level levels[MOST_LEVELS]; /* from the innermost to memory */
    size_t level_count;
    unsigned measurements; /* each figure is the best of so many */
    bool disturbed;        /* in all of them, other work took a part of the CPUs */
};

static inline const char *precision_name(enum precision precision) {
    return precision == FLOAT32 ? "float32" : "float64";
}

/* The levels that the placement's CPUs have, with nothing measured yet. */
struct roof roof_plan(struct arena *arena, const struct topology *topology, const struct placement *placement);
/* Measures on all the CPUs at once, and raises each figure that it beats. Fails with ERR_FAILED. */
bool roof_measure(struct roof *roof, struct error *err);

/* An item of the run file's "roofs", owned by the arena. */
json_t *roof_json(struct arena *arena, const struct roof *roof);
/* Fills a planned roof from that. False, and nothing changes, unless every figure is there. */
bool roof_from_json(struct roof *roof, const json_t *object);
