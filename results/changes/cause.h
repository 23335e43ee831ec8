/* The cause of a change, from what the runs on its two sides recorded. */
#pragma once

#include "results/changes/analysis.h"
#include "results/verdict/roles.h"
#include "results/verdict/verdict.h"

/* Sets the finding's `causes` and `excused`, after its kind, metric and `paired`. */
void explain(const struct window *window, struct finding *finding, const struct case_entry *before,
             const struct case_entry *after);

/* What differs in the machine or the placement, as "governor performance -> powersave"; NULL if nothing does.
 * What only one side recorded is no difference. */
const char *machine_difference(struct project *project, struct arena *arena, const struct case_entry *before,
                               const struct case_entry *after);
/* The same, as a yes or no. */
bool machine_differs(struct project *project, const struct case_entry *before, const struct case_entry *after);
/* The two ran with other arguments or inputs, so their values cannot be compared. */
bool workload_differs(struct project *project, const struct case_entry *before, const struct case_entry *after);
/* False also where either side did not record its code. */
bool is_same_code(const struct case_entry *before, const struct case_entry *after);
