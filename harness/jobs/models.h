/* Models and their kernels within one run. A suite's models are measured before its other cases. */
#pragma once

#include "harness/jobs/run.h"

/* Gives a model's result its `kernels`, or else a note on why it has none. Does nothing for another case. */
bool models_list_kernels(struct measurement *measurement, struct error *err);
/* The result so far of a model that calls the case's kernel, and one that judges if any does; NULL if there is none. */
const struct case_result *models_find(const struct run *run, const struct revision *revision,
                                      const struct bench_case *bench);
/* Gives the result of such a kernel its `in_model`. It is `replaced` if it has no anchor and the model judges. */
void models_place_kernel(struct case_result *result, const struct run *run, const struct revision *revision,
                         const struct bench_case *bench);
/* For a model that has been compared with `base`: the vanished cases whose kernels only that called are `replaced`. */
bool models_replace_vanished(struct run *run, struct measurement *measurement, const struct subject *base,
                             struct error *err);
