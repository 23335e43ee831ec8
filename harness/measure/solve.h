/* From a tensor expression to its packed inputs and its expected result, as files in the build cache. */
#pragma once

#include "harness/build/build.h"
#include "harness/tensor/problem.h"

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
