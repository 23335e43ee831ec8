/* Measuring a built case, by itself or against another build. */
#pragma once

#include "harness/measure/subject.h"
#include "results/runfile/run.h"

/* A case whose data is loaded. Its parts share one budget of time. */
struct measurement {
    struct arena *arena; /* the result's */
    struct arena scratch;
    struct case_result *result;
    const struct subject *subject;
    const struct lab *lab;
    struct dataset data;
    double deadline;
};

/* What the head is paired with: another subject with data of its own, or else a program that takes the head's. */
struct opponent {
    const struct subject *subject;
    const struct program *program;
    double threshold;
    size_t rivals;
};

/* Starts the clock and loads the data. Call measurement_end() whether or not this succeeds. */
bool measurement_begin(struct measurement *measurement, struct arena *arena, struct case_result *result,
                       const struct subject *subject, const struct lab *lab, double seconds, struct error *err);
void measurement_end(struct measurement *measurement);

/* Each of these may use `share` of the time that is left. */

/* Adds `time`, or the kind's own metrics, to the result. */
bool measure_alone(struct measurement *measurement, double share, struct error *err);
/* Adds them unless the result has them. An opponent that fails gives an incomparable verdict, not an error. */
bool measure_against(struct measurement *measurement, struct comparison *comparison, const struct opponent *opponent,
                     double share, struct error *err);
bool measure_counters(struct measurement *measurement, double share, struct error *err);
