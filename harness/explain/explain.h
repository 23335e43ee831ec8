/* Explaining a confirmed change: both sides are sampled and counted, outside the timing. */
#pragma once

#include "harness/measure/measure.h"

/* What a short kernel's explanation takes, in seconds. A long one takes about ten of its calls on each side. */
double explain_seconds(const struct case_result *result);

struct explained {
    const struct explanation *explanation;
    const char *hot_diff; /* a unified diff of the hot code; NULL if that is the same, or unknown */
};

/* `comparison` is that of the measurement's result with `other`. Where `case_seconds`, the job's --time, is short, so
 * is this. What comes of it lives in the result's arena. Whatever goes wrong with a side only leaves the cause unknown;
 * the call fails only with an error that ends the run.
 */
bool explain_change(struct explained *explained, struct measurement *measurement, const struct other_side *other,
                    const struct comparison *comparison, double case_seconds, struct error *err);
/* For a change that is not looked into, for the given reason. The comparison alone may still show its cause. */
const struct explanation *explain_without_evidence(struct arena *arena, const struct comparison *comparison,
                                                   const char *reason);
