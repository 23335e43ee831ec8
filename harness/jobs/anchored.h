/* Runs that are stored: each case is paired with its anchor, the last build that this machine accepted. */
#pragma once

#include "harness/jobs/run.h"

/* As run_measure(). Only a revision that is `tracked` and clean moves anchors. If the list of a case's anchors cannot
 * be read, the case is incomparable, and the call fails with ERR_SYSTEM once the run is recorded. */
bool anchored_measure(struct outcome *outcome, const struct revision *revision, bool tracked, struct error *err);
/* The subject's build as it would be kept for that commit, with no flag set. */
struct kept_build anchored_describe(struct arena *arena, const struct revision *revision,
                                    const struct subject *subject);
