/* Log ratios, one for each pair, and the intervals that they give. */
#pragma once

#include "results/runfile/run.h"

enum { LEAST_PAIRS = 8, MOST_PAIRS = 512 };

/* A suspect gets some pairs more than the most, in each pass. */
enum { SERIES_ROOM = MOST_PAIRS + 128 };

struct series {
    double sorted[SERIES_ROOM], weights[SERIES_ROOM];
    size_t count;
};

/* Of a log ratio. */
struct interval {
    double estimate, low, high;
};

/* The weight is 0 for all pairs of a series, or for none. A full series takes no more. */
void series_add(struct series *series, double log_ratio, double weight);
/* False if the pairs are too few for an interval at that risk. */
bool series_interval(struct interval *interval, const struct series *series, double risk);

/* With the ratio, its bounds, the threshold and the verdict. */
struct comparison interval_comparison(struct interval interval, double threshold);
/* Widens the interval to hold the value. */
void interval_include(struct interval *interval, double value);
