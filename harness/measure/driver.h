/* The one sampling loop. It repeats trials of 1 to MOST_SIDES sides until time is up or every verdict is reached.
 * A fresh process is the unit of evidence: all timings from one share its memory layout, so they give one sample. */
#pragma once

#include "harness/measure/ranking.h"
#include "harness/measure/tally.h"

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

/* A heat of a ranking. It lasts over several calls, since a trial's sides are fixed and a heat loses variants. */
struct heat_run {
    const struct engine *engine;
    struct ranking *ranking;
    double budget;                     /* the seconds that any two variants may take */
    struct side *sides[MOST_SIDES];    /* of the heat as it is now, in its order */
    struct tally *tallies[MOST_SIDES]; /* likewise */

    /* The driver's to set. */
    size_t failed_side; /* whose error it returned */
    double elapsed;     /* of the budget */
    bool is_warm, private_buffers;
    struct error unexplained; /* damage to a shared buffer that no variant has repeated on its own; else of no kind */
    struct heat suspects;     /* the heat in which that happened */
};

/* Takes trials until a variant leaves the heat. Each side is a head here: its first failure is returned. */
bool driver_run_heat(struct heat_run *run, struct error *err);
