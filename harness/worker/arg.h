/* One argument of a kernel: a scalar, or a buffer with its shape and what it is filled with. */
#pragma once

#include "harness/worker/dtype.h"

enum { MOST_ARGS = 32, MOST_DIMENSIONS = 8, MOST_COUNTERS = 32 };
static const long double MOST_ELEMENTS = 0x1p48L;

/* The values of both are part of a workload's hash, so new ones go last. */
enum role { ROLE_IN, ROLE_OUT, ROLE_INOUT, ROLE_SCALAR, ROLE_RETURN, ROLE_SCRATCH };
enum fill { FILL_RANDOM, FILL_INDEX, FILL_CONSTANT, FILL_FILE, FILL_NORMAL, FILL_PERMUTATION, FILL_OFFSETS };

struct arg {
    const char *name;
    const struct dtype *type;
    enum role role;
    size_t rank;
    int64_t shape[MOST_DIMENSIONS];
    size_t count;       /* of elements */
    bool role_is_found; /* in the build, and not given by the suite */
    enum fill fill;
    long double value; /* of a scalar or a constant fill; the mean of a normal one */
    long double low, high;
    const char *file;
    const char *expected_file;
    const void *given, *expected; /* elements from an example; they win over any fill and any file */
    long double deviation;        /* of a normal fill */
    /* In elements. Only the kernel sees them: everywhere but in the pages, elements are dense and row-major. */
    int64_t strides[MOST_DIMENSIONS];
    size_t span; /* the elements and gaps that the strides cover; 0, as they all are, for a dense row-major buffer */
    bool has_literal; /* a return value that must be `literal`, whatever the check says */
    long double literal;
};

/* Of its elements. */
static inline size_t arg_bytes(const struct arg *arg) {
    return arg->count * arg->type->size;
}

/* Of its place in the pages, with the gaps between its strides. */
static inline size_t arg_span_bytes(const struct arg *arg) {
    return arg->span ? arg->span * arg->type->size : arg_bytes(arg);
}

/* Whether a kernel finds the elements of both at the same offsets. */
static inline bool args_lie_alike(const struct arg *a, const struct arg *b) {
    return a->type == b->type && a->count == b->count && a->span == b->span &&
           (!a->span || (memcmp(a->strides, b->strides, sizeof a->strides) == 0 &&
                         memcmp(a->shape, b->shape, sizeof a->shape) == 0));
}

static inline bool arg_is_input(const struct arg *arg) {
    return arg->role == ROLE_IN || arg->role == ROLE_INOUT || arg->role == ROLE_SCALAR;
}

/* Whether a check compares it. */
static inline bool arg_is_output(const struct arg *arg) {
    return arg->role == ROLE_OUT || arg->role == ROLE_INOUT || (arg->role == ROLE_RETURN && !arg->has_literal);
}
