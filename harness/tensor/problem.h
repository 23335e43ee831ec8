/* An expression with the descriptions of its operands. */
#pragma once

#include "harness/tensor/notation.h"

struct operand {
    size_t arg; /* the argument that gives its type and, if nothing here does, its row-major content */
    struct tensor_format format;
    const char *file; /* Matrix Market or .tns */
    size_t nonzeros;  /* to generate; 0 for none */
    enum pattern pattern;
};

struct problem {
    struct notation notation;
    int64_t sizes[MOST_INDICES]; /* 0 where a file must tell */
    struct operand operands[MOST_TENSORS];
};

/* The problem of a function whose arguments are the expression's tensors. Fails with ERR_INPUT. */
bool problem_of_function(struct arena *arena, struct problem *problem, const char *expression, const struct arg *args,
                         size_t arg_count, struct error *err);
/* Gives the argument the tensor's shape. Its count is 0 where a size is unknown, or it would be too large. */
void problem_shape(struct arg *arg, const struct notation *notation, size_t tensor, const int64_t *sizes);
