/* Reading a case's comparisons. */
#pragma once

#include "results/runfile/fields.h"
#include "results/runfile/run.h"

/* Reads the comparison, with its waiver and attribution, and the baseline of a case whose metrics are known. */
bool comparisons_read(const struct fields *of_case, struct case_result *result);
