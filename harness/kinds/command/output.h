/* The keys `expect` and `metrics`, and what they find in a program's output. */
#pragma once

#include "harness/suite/scope.h"
#include "results/runfile/run.h"

struct output_rules;

/* Leaves *result as it is if the kernel has neither key. Fails with ERR_INPUT. */
bool output_read_keys(const struct scope *scope, const struct output_rules **result, struct error *err);
/* Fails with ERR_WRONG if what is expected is missing, and with ERR_FAILED if a metric is. */
bool output_read(struct arena *arena, struct case_result *result, const struct output_rules *rules, const char *printed,
                 size_t length, struct error *err);
