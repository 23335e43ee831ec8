/* A case's examples, each as a case of its own: the same kernel at the example's sizes, with its inputs and outputs. */
#pragma once

#include "harness/suite/suite.h"

/* `path` is that of the case's examples file. One that does not fit the kernel is ERR_FAILED. *numbers are the
 * examples' places in the file. */
bool examples_load(struct arena *arena, struct bench_case **cases, size_t **numbers, size_t *count,
                   const struct bench_case *bench, const char *path, struct error *err);
