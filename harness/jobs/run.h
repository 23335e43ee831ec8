/* One run: the cases of a revision, measured and reported. */
#pragma once

#include "harness/jobs/revision.h"
#include "harness/measure/measure.h"

/* How a case gets its `time`, and what it is compared with. */
struct method {
    const char *against; /* the heading of the comparison's column */
    /* May use `share` of the measurement's time. */
    bool (*measure)(void *context, struct measurement *measurement, double share, struct error *err);
    void *context;
};

/* A run of the revision that starts now, with no case yet. */
struct run run_begin(const struct revision *revision);
/* Measures the revision's tasks during the session's turn, each by itself if `method` is NULL.
 * Whatever has finished is in `run` even on failure. */
bool run_measure(struct run *run, const struct revision *revision, const struct method *method, struct error *err);
/* Saves and sends what was measured, then passes on the outcome of measuring, which `err` holds if not `measured`. */
bool run_report(struct session *session, const struct run *run, bool measured, struct error *err);
/* Puts a copy of the comparison into the case's result. */
void measurement_set_comparison(struct measurement *measurement, struct comparison comparison);
