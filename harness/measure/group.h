/* Measuring the built variants of one group against each other. */
#pragma once

#include "harness/measure/subject.h"

struct variant {
    struct subject subject;
    struct case_result result; /* one that is not ok takes no part */
};

struct variant_group {
    struct arena *arena; /* the results' */
    const char *name;
    struct variant *variants; /* all of one engine */
    size_t count;
    const struct lab *lab;
    double threshold;
    double pair_seconds; /* the most for any two variants, counting their own share of the trials */
    double seconds;      /* for all; it is exceeded only to reach the fewest trials */
    bool measure_same_code;
};

/* Gives each variant its metrics and its rank, or else the status with which it failed. Fails only with an error that
 * ends the run. */
bool group_rank(const struct variant_group *group, struct error *err);
