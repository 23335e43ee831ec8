/* A model: a case that runs a whole program of kernels, such as a Relax function. */
#pragma once

#include "harness/suite/suite.h"

/* The key of a model's setting that names its caller, in place of its kind's. */
#define MODEL_SETTING "model"

/* NULL unless these are a model's settings. */
const char *model_caller(struct strings settings);
/* Whether the kernel's case is timed as the model is, from the same library. */
bool model_holds(const struct bench_case *model, const struct bench_case *kernel);

static inline bool case_is_model(const struct bench_case *bench) {
    return model_caller(bench->function.settings) != NULL;
}
