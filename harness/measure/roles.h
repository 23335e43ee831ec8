/* Which buffers of a kernel are its outputs, where nothing says so. Trial calls in a worker show it. */
#pragma once

#include "harness/measure/subject.h"

/* Gives a role for each argument of a case whose roles are unknown. The answer is kept in the build cache. */
bool roles_find(enum role roles[MOST_ARGS + 1], struct lab *lab, const struct origin *origin,
                const struct bench_case *bench, struct error *err);
