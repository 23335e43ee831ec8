/* What a build cost: the CPU time and the peak memory of its generator and compiler, with all their child processes.
 * A step keeps its cost among its facts, so a cached one still has it. */
#pragma once

#include "base/hash.h"
#include "harness/build/cache.h"

struct build_cost {
    double cpu_time, peak_memory; /* seconds and bytes; both 0 unless every step was measured */
    size_t steps;
    struct digest id; /* equal for two builds that are the very same entries of the cache */
};

/* Where bench-observe is to report the usage of the step's next command. */
const char *cost_report_path(const struct making *making);
/* Adds that report to the step's facts. */
void cost_collect(struct making *making);
void cost_add_step(struct build_cost *cost, const struct step *step);
/* Why it has no numbers, or NULL if it has. */
const char *cost_why_absent(const struct build_cost *cost);
