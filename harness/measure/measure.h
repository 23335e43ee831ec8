/* From a built case to its result. */
#pragma once

#include "harness/measure/subject.h"
#include "results/runfile/run.h"

/* Starts a result that knows only which case it is. */
struct case_result result_begin(struct arena *arena, const struct bench_case *bench);
/* Adds what follows from the build and from the times: rates, build time, code size, artifact and toolchain. */
void result_finish(struct arena *arena, struct case_result *result, const struct subject *subject);
/* Makes the error the case's status and message, and drops its numbers. Returns false, changing nothing, for an error
 * that should end the run. */
bool result_absorb(struct arena *arena, struct case_result *result, const struct error *err);

/* Checks and times the case by itself, within `seconds` where that allows the least number of processes. */
bool measure_alone(struct arena *arena, struct case_result *result, const struct subject *subject,
                   const struct lab *lab, double seconds, struct error *err);
