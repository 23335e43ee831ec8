/* What became of a case, and whether that makes the exit status 1. */
#pragma once

#include "results/runfile/run.h"

/* Worst first. */
enum standing {
    STANDING_FAILED,
    STANDING_SLOWER,
    STANDING_WAIVED,
    STANDING_VANISHED,
    STANDING_INCOMPARABLE,
    STANDING_INCONCLUSIVE,
    STANDING_SKIPPED,
    STANDING_FASTER,
    STANDING_SAME,
    STANDING_MEASURED, /* and compared with nothing */
    STANDING_COUNT
};

enum standing standing_of(const struct case_result *result);
const char *standing_name(enum standing standing);
bool standing_fails(enum standing standing, bool strict);
