/* The one sampling loop. It repeats trials of 1 to MOST_SIDES sides until time is up or every verdict is reached.
 * A fresh process is the unit of evidence: all timings from one share its memory layout, so they give one sample. */
#pragma once

#include "harness/measure/evidence.h"

enum { LEAST_PROCESSES = 3, MOST_PROCESSES = 100 };

struct experiment {
    const struct engine *engine;
    struct side *sides[MOST_SIDES]; /* HEAD first; it is compared with each of the others */
    size_t count;
    double deadline;
    size_t least, most;                    /* trials, for a single side; the deadline is passed only to reach `least` */
    struct evidence *evidence[MOST_SIDES]; /* of the head against each other side; it gets the verdict */

    /* What came of it. Texts live in the arena. */
    size_t failed_side; /* whose error driver_run() returned */
    const char *note;   /* about dropped trials, or NULL */
};

/* Adds the head's metrics to the result, and says there how it ran unless the result had metrics before.
 *
 * Any failure of the head is returned. If another side fails, that trial is dropped and its time is given back; the
 * error is returned only if such failures repeat. Damage to a shared buffer that no other side repeats is ERR_FAILED of
 * the head. After a failure the result has no new metrics. */
bool driver_run(struct arena *arena, struct case_result *result, struct experiment *experiment, struct error *err);
