/* A case's standing sums up its status, verdict and waiver. Reports are sorted by it, and it decides the exit status.
 */
#pragma once

#include "results/runfile/run.h"

/* Worst first. */
enum standing {
    STANDING_FAILED,
    STANDING_SLOWER,
    STANDING_WAIVED,
    STANDING_LAYOUT, /* slower, but only by where its code lies */
    STANDING_MASKED, /* see comparison_is_masked() */
    STANDING_VANISHED,
    STANDING_INCOMPARABLE,
    STANDING_INCONCLUSIVE,
    STANDING_SKIPPED,
    STANDING_FASTER,
    STANDING_FASTER_BY_LAYOUT,
    STANDING_REPLACED, /* a kernel that only one side has, and that its model judges: see models.h */
    STANDING_SAME,
    STANDING_MEASURED, /* and compared with nothing */
    STANDING_COUNT
};

/* Never STANDING_VANISHED, since a case that vanished has no result. */
enum standing standing_of(const struct case_result *result);
const char *standing_name(enum standing standing);
/* A failure and a slowdown without a waiver always fail a run. With `strict`, so do a slowdown that layout causes
 * or masks, and a case that got no verdict because it vanished, was skipped, or is incomparable or inconclusive. */
bool standing_fails(enum standing standing, bool strict);
/* The standings that a waiver turns into STANDING_WAIVED. */
bool standing_is_slowdown(enum standing standing);
