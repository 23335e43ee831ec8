/* Timing two builds against each other. Both are alive at once, on the same cores and the same physical pages, and
 * take short turns, so whatever slows the machine slows both. Each pair has new processes, and gives
 * one ratio. */
#pragma once

#include "harness/measure/judge.h"
#include "harness/measure/rounds.h"
#include "harness/measure/side.h"

struct pairing {
    struct side *sides[2];
    struct judge judge; /* set its threshold and rivals; it ends with the comparison */
    bool base_failed;   /* the error is the base's, not the head's */
};

/* Takes pairs until the judge has enough. With a result, adds the head's `time`, placement and sampling to it. */
bool pair_sample(struct arena *arena, struct case_result *result, struct pairing *pairing, double deadline,
                 struct error *err);
