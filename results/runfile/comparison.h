/* Reading a case's comparisons. */
#pragma once

#include "results/runfile/fields.h"
#include "results/runfile/run.h"

/* Reads the member `key` of a case whose metrics are known. *out stays NULL if it is absent. */
bool comparison_read(const struct fields *of_case, const char *key, const struct case_result *result,
                     struct comparison **out);
