/* Inside a run: run.c records it, task.c measures one case, and passes.c decides which comes next and for how long. */
#pragma once

#include "harness/jobs/run.h"
#include "harness/roof/roof.h"
#include "results/waivers/waivers.h"

struct measuring {
    struct run *run;
    const struct revision *revision;
    struct method method;
    struct roofs roofs;
    struct waivers waivers;
    struct journal journal;
    size_t layout_changes; /* so far */
};

/* A case on its way through the passes. It holds no build and no data. */
struct measured_case {
    struct task task;
    size_t place; /* among the run's cases */
    struct case_result result;
    struct digest identity; /* of the build that the result is about */
    struct pairings pairings;
    double seconds;      /* that measuring it has taken */
    bool may_be_brief;   /* if its kernel is unchanged */
    bool is_waiting;     /* for a later pass, so its result may yet be replaced */
    bool is_unexplained; /* it has changed, and under --budget waits to be explained */
};

/* passes.c */

/* Measures and records each task that is not done. Whatever ends it, each recorded case has been shown once. */
bool passes_measure(struct measuring *own, struct error *err);

/* task.c. The first three record the case, and fail only with an error that ends the run. */

/* Builds the case, and gives it a result within `seconds`, or within `unpaired` where its verdict needs no pairs. */
bool task_measure(struct measuring *run, struct measured_case *entry, double seconds, double unpaired,
                  struct error *err);
/* Takes more pairs for a pairing of the case, after pairing_resume(), and judges the case again. */
bool task_resume(struct measuring *run, struct measured_case *entry, struct pairing *pairing, double seconds,
                 struct error *err);
/* Explains the change of a case that `is_unexplained`. */
bool task_explain(struct measuring *run, struct measured_case *entry, struct error *err);
bool pairing_is_with_baseline(const struct pairing *pairing);
bool case_has_open_pairing(const struct measured_case *entry);

/* explaining.c */

/* Whether that change is worth sampling both sides for. Ask once for each. */
bool change_is_worth_sampling(struct measuring *run, const struct comparison *comparison);
/* Gives the change of the measurement's result its explanation, and a diff of its hot code. */
bool case_explain(struct session *session, struct measurement *measurement, struct error *err);
/* Of those that are unexplained: the worst slowdown, else the largest other change, or NULL. */
struct measured_case *cases_next_to_explain(struct measured_case *cases, size_t count);
/* The seconds that the second pass must leave for explanations. */
double cases_explaining_seconds(const struct measured_case *cases, size_t count, double budget);

/* run.c */

/* Puts the result at its place in the run, where it counts whatever ends the run, and shows it unless it is waiting.
 * `move` is as for journal_add_case(). */
bool run_put_case(struct measuring *own, const struct measured_case *entry, const struct anchor_move *move,
                  struct error *err);
