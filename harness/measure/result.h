/* Filling in a case's entry of the run file. */
#pragma once

#include "harness/measure/subject.h"
#include "results/runfile/run.h"
#include "results/verdict/verdict.h"

/* Its value, as a new reference. */
json_t *param_json(const struct param *param);
/* Starts a result that knows only which case it is. */
struct case_result result_begin(struct arena *arena, const struct bench_case *bench);
/* Adds what follows from the build and from the times: rates, build time, code size, artifact and toolchain. */
void result_finish(struct arena *arena, struct case_result *result, const struct subject *subject);
/* Adds the metric `error` of the outputs that were checked, and its growth since the base, unless the suite has a
 * metric of that name. Or notes why a check against the base was not made. Comes after all measuring, and again after a
 * second pass. */
void result_add_error(struct arena *arena, struct case_result *result, const struct dataset *data);
/* For a case that changed: how its code differs from the bundle in `base_folder`. */
void result_add_diff(struct arena *arena, struct case_result *result, const struct subject *subject,
                     const char *base_folder, const char *base_artifact);
/* Makes the error the case's status and message, and drops its numbers. Returns false, changing nothing, for an error
 * that should end the run. */
bool result_absorb(struct arena *arena, struct case_result *result, const struct error *err);
const char *error_message(struct arena *arena, const struct error *err);
