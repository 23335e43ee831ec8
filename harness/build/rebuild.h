/* Building functions again, past the cache and without tracing, only to see what that costs. */
#pragma once

#include "harness/build/build.h"

/* Whether the two may be built at once. A generator that writes outside {out} needs its folder for itself. */
bool rebuild_can_overlap(const struct builder *one, const struct builder *other);
bool rebuild_alone(struct build_cost *cost, const struct builder *builder, struct error *err);
/* Builds both at once on one CPU. The system then lets them take turns of a few milliseconds, so whatever slows the
 * machine slows both alike. `extra_timeout` is added to that of each command. */
bool rebuild_together(struct build_cost costs[2], const struct builder *const builders[2], double extra_timeout,
                      struct error *err);
