/* A case's standing sums up its status, verdict, gates and waivers. Reports are sorted by it, and it decides the exit
 * status. */
#pragma once

#include "results/runfile/run.h"

/* Worst first. */
enum standing {
    STANDING_FAILED,
    STANDING_SLOWER,
    STANDING_OVER_LIMIT, /* not slower, but past a limit of its `gate` */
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
/* The same, as if the case had no gates. */
enum standing standing_of_comparison(const struct case_result *result);
const char *standing_name(enum standing standing);
/* A failure always fails a run, and so do a slowdown and growth past a limit without a waiver. With `strict`, so do a
 * slowdown that layout causes or masks, and a case that got no verdict because it vanished, was skipped, or is
 * incomparable or inconclusive. */
bool standing_fails(enum standing standing, bool strict);
/* The standings that a waiver turns into STANDING_WAIVED. */
bool standing_is_slowdown(enum standing standing);
