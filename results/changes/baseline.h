/* Judges one case of a run against a line whose last place is the base. For compare.c. Both functions return false if
 * the store cannot be read, with the error in the line's project. */
#pragma once

#include "results/changes/compare.h"
#include "results/changes/entries.h"

/* A case that is ok keeps its own pair if that fits this base, and else gets a comparison with the line's history.
 * `result` must have today's id, after any renames. `row` is its run. */
bool judge_against_base(const struct line *line, struct case_result *result, const struct run_row *row,
                        struct case_findings *findings);
/* Whether the line has the case, and it has not vanished by the line's end. */
bool exists_at_base(const struct line *line, const struct tracked_case *tracked, bool *exists);
