/* A case's result in one run, as the table `results` holds it: a head, its points, its pair if it has one, and then
 * the samples of its watched points.
 * These layouts are a stored format: little-endian, and without padding. A tag is 0 for what the run did not say. */
#pragma once

#include "results/runfile/run.h"

struct packed_result {
    int64_t facts;     /* the tag of a JSON object with what seldom changes: see pack_facts() */
    int64_t message;   /* the tag of a text */
    int64_t code;      /* a bare tag of the code that ran */
    int64_t placement; /* a bare tag of where it ran */
    uint32_t point_count;
    uint8_t status, checked, paired;
    uint8_t sampled; /* 0 if no samples follow, else SAMPLED and those of the other bits that apply */
};

/* With the last, the facts have the "growth" that passed its limit. */
enum { SAMPLED = 1, SAMPLED_BRIEFLY = 2, SAMPLED_IN_PARALLEL_BUILD = 4, SAMPLED_OVER_LIMIT = 8 };

/* Only a case that was ok has points. */
struct packed_point {
    double value, low, high; /* with the extreme samples */
    uint32_t metric;         /* a key of the table `metrics` */
    uint16_t samples;        /* UINT16_MAX stands for more too */
    uint8_t is_counter;
    uint8_t is_watched; /* 0 if it merely explains the time, STATED_TO_DECIDE if its run gave it that role, else 1 */
};

enum { STATED_TO_DECIDE = 2 };

struct packed_pair {
    double ratio, low, high, threshold; /* as costs */
    int64_t base, since, waiver, diff;  /* the tags of texts: two commits, a reason, and the artifact's diff */
    uint32_t metric;
    uint8_t verdict;
    uint8_t origin; /* of a change: 0, FROM_DRIFT or FROM_LAYOUT */
    uint8_t is_suite_edit;
    uint8_t is_identity; /* the code was the same, so no pairs were timed */
};

enum { FROM_DRIFT = 1, FROM_LAYOUT };

_Static_assert(sizeof(struct packed_result) == 40 && sizeof(struct packed_point) == 32 &&
                   sizeof(struct packed_pair) == 72,
               "the stored layout has changed");

static inline const struct packed_point *packed_points(const struct packed_result *result) {
    return (const struct packed_point *)(result + 1);
}

static inline const struct packed_pair *packed_pair(const struct packed_result *result) {
    return result->paired ? (const struct packed_pair *)(packed_points(result) + result->point_count) : NULL;
}

static inline const struct packed_point *packed_find(const struct packed_result *result, uint32_t metric) {
    for (uint32_t i = 0; i < result->point_count; i++)
        if (packed_points(result)[i].metric == metric) return &packed_points(result)[i];
    return NULL;
}

enum { MOST_SAMPLES_KEPT = 1024 };

/* How many of the point's samples follow, as doubles: the first ones. */
static inline size_t packed_kept(const struct packed_result *result, const struct packed_point *point) {
    if (!result->sampled || !point->is_watched) return 0;
    return point->samples < MOST_SAMPLES_KEPT ? point->samples : MOST_SAMPLES_KEPT;
}

/* Where the samples start. */
static inline size_t packed_summary_size(const struct packed_result *result) {
    return sizeof *result + result->point_count * sizeof(struct packed_point) +
           (result->paired ? sizeof(struct packed_pair) : 0);
}

/* The bytes before the samples of a point, or before the end for the point after the last. */
static inline size_t packed_offset(const struct packed_result *result, const struct packed_point *point) {
    size_t offset = packed_summary_size(result);
    for (const struct packed_point *before = packed_points(result); before < point; before++)
        offset += packed_kept(result, before) * sizeof(double);
    return offset;
}

static inline size_t packed_size(const struct packed_result *result) {
    return packed_offset(result, packed_points(result) + result->point_count);
}
