/* One argument of a kernel: a scalar, or a buffer with its shape and what it is filled with. */
#pragma once

#include "harness/worker/dtype.h"

enum { MOST_ARGS = 32, MOST_DIMENSIONS = 8, MOST_COUNTERS = 32 };
static const long double MOST_ELEMENTS = 0x1p48L;

enum role { ROLE_IN, ROLE_OUT, ROLE_INOUT, ROLE_SCALAR, ROLE_RETURN };
enum fill { FILL_RANDOM, FILL_INDEX, FILL_CONSTANT, FILL_FILE };

struct arg {
    const char *name;
    const struct dtype *type;
    enum role role;
    size_t rank;
    int64_t shape[MOST_DIMENSIONS];
    size_t count; /* of elements */
    enum fill fill;
    long double value; /* of a scalar or a constant fill */
    long double low, high;
    const char *file;
    const char *expected_file;
    const void *given, *expected; /* elements from an example; they win over any fill and any file */
};

static inline size_t arg_bytes(const struct arg *arg) {
    return arg->count * arg->type->size;
}

static inline bool arg_is_output(const struct arg *arg) {
    return arg->role != ROLE_IN && arg->role != ROLE_SCALAR;
}
