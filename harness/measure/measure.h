/* Measuring a built case, by itself or against another build. */
#pragma once

#include "harness/measure/evidence.h"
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
struct other_side {
    const struct subject *subject;
    const struct program *program;
    struct standard standard;
};

/* Starts the clock and loads the data. Call measurement_end() whether or not this succeeds. */
bool measurement_begin(struct measurement *measurement, struct arena *arena, struct case_result *result,
                       const struct subject *subject, const struct lab *lab, double seconds, struct error *err);
void measurement_end(struct measurement *measurement);

/* Each of these may use `share` of the time that is left. */

/* Adds `time`, or the kind's own metrics, to the result. */
bool measure_alone(struct measurement *measurement, double share, struct error *err);
/* Adds them unless the result has them. If the other side fails in a pair, that pair is taken again and the result gets
 * a note. If it keeps failing, the verdict is `incomparable`. Only a failure of the head is an error. */
bool measure_against(struct measurement *measurement, struct comparison *comparison, const struct other_side *other,
                     double share, struct error *err);
/* Adds a metric for each of the case's counters, or else the reason for its absence, from processes of their own. */
bool measure_counters(struct measurement *measurement, double share, struct error *err);
