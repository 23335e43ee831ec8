/* The value of an expression in index notation, worked out with no help from a tensor compiler. Each term of the
 * outermost sum is summed over those of its indices that the result lacks. */
#pragma once

#include "harness/tensor/entries.h"
#include "harness/tensor/notation.h"

struct tensor_value {
    const struct dtype *type;
    const void *elements;             /* row-major, or NULL */
    const struct coo_tensor *entries; /* used where there are no elements */
};

struct evaluation {
    const struct notation *notation;
    const int64_t *sizes;                     /* of each index */
    struct tensor_value values[MOST_TENSORS]; /* the result's is unused */
    /* The result is added to one of these. */
    long double *dense;
    struct coo_tensor *sparse; /* unsorted, and with repeats */
};

/* Takes time in proportion to the products that are not zero. Fails only if interrupted. */
bool evaluate(const struct evaluation *evaluation, struct error *err);
