/* What the stages of detection share: a series on a scale where equal ratios are equal distances, and its levels. */
#pragma once

#include "results/detect/detect.h"

enum {
    LEAST_RUN = 5, /* the points that confirm a level */
    REACH = 256,   /* a step is judged by at most so many points on either side */
};

/* No series is taken to be steadier than this when it is cut into levels. */
#define LEAST_NOISE 0.002
/* A steady drift looks like noise with a long memory. With this limit on the memory it is reported, as a staircase. */
#define MOST_CORRELATION 0.8

struct scaled_series {
    double *points;
    size_t count;
    double *scratch; /* as long as the points */
};

/* The points from `from` up to, but not including, `to`. */
struct level {
    size_t from, to;
    double middle;
    double spread; /* from the median absolute deviation, scaled to a standard deviation */
};

/* Where the levels begin: at[0] is 0, and at[count] is the length of the series. */
struct cuts {
    size_t *at;
    size_t count;
};

struct scaled_series series_from(struct arena *arena, const double *values, size_t count);
/* The standard deviation, from the differences of neighbours, so that steps do not count. Needs two points. */
double series_noise(const struct scaled_series *series, size_t from, size_t to);
/* The median of the `count` values, which are the points or the original values. Overwrites the scratch. */
double series_median(const struct scaled_series *series, const double *values, size_t count);
struct level series_level(const struct scaled_series *series, size_t from, size_t to);

static inline size_t reach_back(size_t from, size_t at) {
    return at - from > REACH ? at - REACH : from;
}

static inline size_t reach_on(size_t at, size_t to) {
    return to - at > REACH ? at + REACH : to;
}

/* path.c: the cheapest way to cut the series into levels, each cut costing `penalty` in log likelihood. */
struct cuts cheapest_cuts(struct arena *arena, const struct scaled_series *series, double penalty);
/* prune.c: removes the weakest cut until all are steps. The variance of a mean is `inflation` times what it would be
 * for independent points. */
void prune_cuts(struct cuts *cuts, const struct scaled_series *series, const struct detect_thresholds *thresholds,
                double inflation);
