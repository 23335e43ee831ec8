/* The JSON of a comparison's "outputs". Files of format 1 from before this field may use its name for anything, so
 * reading never fails. */
#pragma once

#include "results/runfile/run.h"

/* A new reference, or NULL if there is nothing to say. */
json_t *outputs_json(const struct accuracy *accuracy);
struct accuracy outputs_read(const json_t *object);

/* The growth of the `error` that the check measured. NULL without a check, or if that metric is the suite's own. */
struct growth *case_error_growth(const struct case_result *result);
