/* The sequential test: when to stop taking pairs, and what they show. docs/method.md has the reasoning.
 *
 * The pairs are looked at only at set counts, when time is up, and once more for a suspected change. Each look spends
 * its share of the risk, so the interval holds wherever the sampling stops. */
#pragma once

#include "results/runfile/run.h"

enum { LEAST_PAIRS = 8, MOST_PAIRS = 512 };

struct sequential_test {
    double threshold;       /* as a fraction */
    size_t cases_in_family; /* the cases among which false alarms are controlled together */
    bool only_order;        /* see struct standard */
    double sorted[MOST_PAIRS + 64];
    size_t count;
    size_t confirm_at;            /* the count of a suspect's last look, or 0 */
    struct comparison comparison; /* once sequential_add() has returned true */
};

/* Takes the logarithm of one pair's ratio. Returns true when no more pairs are wanted. `out_of_time` must not depend
 * on the ratios. */
bool sequential_add(struct sequential_test *test, double log_ratio, bool out_of_time);
