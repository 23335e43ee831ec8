/* Judging one case of a run against the end of a line. For compare.c. */
#pragma once

#include "results/changes/compare.h"
#include "results/changes/entries.h"

/* Sets the comparison of a case that is ok. `result` has today's id, and `row` is its run. */
bool judge_against_base(const struct line *line, struct case_result *result, const struct run_row *row,
                        struct case_findings *findings);
bool exists_at_base(const struct line *line, const struct tracked_case *tracked, bool *exists);
