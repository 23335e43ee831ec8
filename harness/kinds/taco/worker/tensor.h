/* TACO's tensor, as its kernels see it. */
#pragma once

#include "harness/worker/caller.h"

/* Older versions lay out the last two members otherwise, and some write to them. No kernel's result depends on them. */
struct taco_tensor {
    int32_t order;
    int32_t *dimensions; /* by mode */
    int32_t element_bits;
    int32_t *modes;       /* by level */
    int32_t *level_kinds; /* 0 dense, 1 sparse */
    int32_t ***indices;   /* by level: pos, then crd */
    void *values;
    void *fill_value;
    int32_t value_count;
};

/* A sparse result lies in memory that the kernel's assemble() allocated. The harness checks a list of values instead,
 * at coordinates that it gives, sorted by level. */
struct sparse_result {
    const struct taco_tensor *tensor;
    const char *levels;
    const struct dtype *type;
    const int32_t *coordinates;
    char *listed; /* the values */
    size_t listed_count;
    int32_t *places; /* in the list, of each value that the tensor stores; -1 where none is expected */
    size_t stored_count;
    bool awaited; /* the list has been poisoned, and the kernel's values are wanted */
};

/* Call once after assemble(), to match the stored values with the list. */
void sparse_result_open(struct arena *arena, struct sparse_result *result);
/* If the harness has poisoned the list for a check, put() poisons the tensor too, and the next get() copies its values
 * to the list. That fails with ERR_WRONG for a value other than 0 at coordinates that are not listed. */
void sparse_result_put(struct sparse_result *result);
bool sparse_result_get(struct sparse_result *result, struct error *err);
