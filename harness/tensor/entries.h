/* Sparse tensors: as a list of coordinates and values, and packed into the arrays that TACO's kernels take. */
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

/* format.c: how a tensor is stored, level by level, in TACO's terms. */
struct tensor_format {
    /* A letter for each: d dense; s compressed; u compressed, not unique; q singleton; c singleton, not unique. */
    char levels[MOST_DIMENSIONS + 1];
    size_t modes[MOST_DIMENSIONS]; /* the mode that each level stores */
};

/* Reads a name such as csr, or TACO's letters such as ds:1,0. Fails with ERR_INPUT. */
bool format_parse(struct arena *arena, struct tensor_format *format, const char *text, size_t order, struct error *err);
/* As TACO's letters, always with the modes. */
const char *format_text(struct arena *arena, const struct tensor_format *format);
bool format_is_dense(const struct tensor_format *format);
/* Dense and row-major. */
bool format_is_plain(const struct tensor_format *format);

struct packed_array {
    const char *suffix; /* after the tensor's name: ".pos1", ".crd1", or "" for the values */
    const struct dtype *type;
    void *elements;
    size_t count; /* at least 1 */
};

enum { MOST_PACKED_ARRAYS = 2 * MOST_DIMENSIONS + 1 };

/* Gives each level's pos and crd, where it has them, and then the values. Fails with ERR_FAILED. */
bool format_pack(struct arena *arena, struct packed_array *arrays, size_t *count, const struct tensor_format *format,
                 const struct coo_tensor *entries, const struct dtype *type, struct error *err);
