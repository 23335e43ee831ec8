/* How much a metric other than the time has grown since the base, and whether that passes the suite's `gate`.
 * docs/gates.md states the rules. */
#pragma once

#include "results/runfile/growth.h"

/* Sets the two values, the ratio and, where there is a limit, the verdict. Set `limit` and `floor` first. Values below
 * the floor count as the floor. Without one, there is no ratio to or from 0, and a gate is incomparable. */
void growth_compare(struct growth *growth, double base, double head);
/* Takes its numbers away, and makes a gate incomparable. */
void growth_refuse(struct growth *growth, const char *reason);
/* Whether a ratio lies past a limit. Growth by exactly the limit does not, whatever the rounding. */
bool ratio_exceeds(double ratio, double limit);

static inline bool growth_fails(const struct growth *growth) {
    return growth->verdict == GATE_EXCEEDED && !growth->waiver;
}
