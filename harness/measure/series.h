/* Log ratios, one for each pair, and the intervals that they give. */
#pragma once

#include "results/runfile/run.h"

enum { LEAST_PAIRS = 8, MOST_PAIRS = 512 };

struct series {
    double sorted[MOST_PAIRS + 128]; /* a suspect gets some pairs more, in each pass */
    size_t count;
};

/* Of a log ratio. */
struct interval {
    double estimate, low, high;
};

/* A full series takes no more. */
void series_add(struct series *series, double log_ratio);
/* False if the pairs are too few for an interval at that risk. */
bool series_interval(struct interval *interval, const struct series *series, double risk);

/* With the ratio, its bounds, the threshold and the verdict. */
struct comparison interval_comparison(struct interval interval, double threshold);
/* Widens the interval to hold the value. */
void interval_include(struct interval *interval, double value);
