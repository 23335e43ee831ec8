/* An expression with its operands: from their descriptions to packed inputs and the expected result, in the cache. */
#pragma once

#include "harness/build/build.h"
#include "harness/tensor/format.h"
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

struct solution {
    int64_t sizes[MOST_INDICES];
    /* Each tensor's arrays in turn, as format_pack() orders them. The result has its expected values; if it is sparse,
     * they follow its coordinates, sorted by its levels. */
    struct arg *args;
    size_t arg_count;
};

/* A bad file, or sizes that disagree, is ERR_FAILED. */
bool problem_solve(const struct builder *builder, struct solution *solution, const struct problem *problem,
                   const struct arg *args, struct error *err);
/* The problem of a function whose arguments are the expression's tensors. Fails with ERR_INPUT. */
bool problem_of_function(struct arena *arena, struct problem *problem, const char *expression,
                         const struct function *function, struct error *err);
/* Gives the argument the tensor's shape. Its count is 0 where a size is unknown, or it would be too large. */
void problem_shape(struct arg *arg, const struct notation *notation, size_t tensor, const int64_t *sizes);
