/* One run: the cases of a revision, measured in turn and recorded. */
#pragma once

#include "harness/jobs/revision.h"
#include "harness/measure/measure.h"

/* How a case gets its `time`, and what it is compared with. With no `measure`, each case is timed by itself. */
struct method {
    const char *against; /* the heading of the comparison's column; NULL if there is none */
    /* May use `share` of the measurement's time. It may set *move, in the measurement's scratch arena, to what the case
     * asks of its anchors; that counts only if the case ends as ok. The second pass of --budget calls it again, with a
     * result that has its metrics and notes but no comparison. */
    bool (*measure)(void *context, struct measurement *measurement, double share, struct anchor_move **move,
                    struct error *err);
    void *context;
    /* Calls gates_judge() for a finished result that is ok, and completes the move, which may be NULL. */
    bool (*gate)(void *context, struct measurement *measurement, struct anchor_move *move, struct error *err);
};

/* A run of the revision that starts now, with no case yet. It lives in the revision's arena. */
struct run *run_begin(const struct revision *revision);
/* Measures the revision's tasks during the session's turn. Whatever ends it, the cases that have finished are recorded
 * as journal.h says, and are in the outcome. */
bool run_measure(struct outcome *outcome, struct run *run, const struct revision *revision, struct method method,
                 struct error *err);
/* Sets the run's duration and phases from the session's turn so far. */
void run_take_times(struct run *run, const struct session *session);
/* Records a run whose cases come from elsewhere. */
bool run_record(struct outcome *outcome, const struct run *run, const struct revision *revision, struct error *err);

/* Puts a copy of the comparison into the case's result. */
void measurement_set_comparison(struct measurement *measurement, struct comparison comparison);
