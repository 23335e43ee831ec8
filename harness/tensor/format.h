/* How a tensor is stored, level by level, in TACO's terms. */
#pragma once

#include "harness/tensor/entries.h"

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
