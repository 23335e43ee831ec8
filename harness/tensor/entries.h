/* A sparse tensor as a list of coordinates and values. */
#pragma once

#include "harness/worker/arg.h"

/* TACO's positions are 32-bit. */
static const size_t MOST_ENTRIES = INT32_MAX;

/* Starts as {.order = ...}; ends with entries_free(). */
struct coo_tensor {
    size_t order;
    int64_t sizes[MOST_DIMENSIONS];
    bool sizes_are_least; /* they are only as large as the coordinates need */
    int32_t *coordinates; /* `order` for each entry, from 0 */
    double *values;
    size_t count, capacity;
};

static inline const int32_t *entries_at(const struct coo_tensor *entries, size_t index) {
    return entries->coordinates + index * entries->order;
}

void entries_add(struct coo_tensor *entries, const int32_t *coordinates, double value);
/* Makes a sorted copy in linear time, in which mode i is the original's modes[i], and equal coordinates are summed.
 * NULL modes keep their order. */
struct coo_tensor entries_sorted(const struct coo_tensor *entries, const size_t *modes);
/* The elements of a row-major buffer that are not zero. */
struct coo_tensor entries_of_buffer(const struct arg *arg, const void *elements);
void entries_free(struct coo_tensor *entries);

enum pattern { PATTERN_UNIFORM, PATTERN_BANDED, PATTERN_POWER_LAW };

/* patterns.c: about `count` seeded entries, by the argument's name, shape and range. Fails with ERR_FAILED. */
bool entries_generate(struct coo_tensor *entries, enum pattern pattern, size_t count, const struct arg *arg,
                      struct error *err);
/* tensor_file.c: reads Matrix Market or .tns text. Fails with ERR_FAILED, naming `origin` and the line. */
bool entries_read(struct coo_tensor *entries, FILE *file, const char *origin, struct error *err);
