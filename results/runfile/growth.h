/* The JSON of a case's "growth": an object with a member for each metric.
 * Files of format 1 from before this field may use its name for anything, so reading never fails. */
#pragma once

#include "results/runfile/run.h"

/* A new reference, or NULL if the case has none. */
json_t *growths_json(const struct case_result *result);
/* The entries live in the arena and point into `object`, which may be NULL. */
void growths_read(struct arena *arena, struct case_result *result, json_t *object);

/* The case's entry for that metric, or NULL. */
struct growth *case_growth(const struct case_result *result, const char *metric);
/* The same, but adds an entry without a base or a limit if there is none. `metric` is not copied. The pointer is valid
 * until the next entry is added. */
struct growth *case_add_growth(struct arena *arena, struct case_result *result, const char *metric);
/* NULL for GATE_NONE. */
const char *gate_verdict_name(enum gate_verdict verdict);
