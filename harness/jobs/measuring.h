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
};

/* A case on its way through the passes. It holds no build and no data. */
struct measured_case {
    struct task task;
    size_t place; /* among the run's cases */
    struct case_result result;
    struct digest identity; /* of the build that the result is about */
    struct pairings pairings;
    double seconds;    /* that measuring it has taken */
    bool may_be_brief; /* if its kernel is unchanged */
    bool is_waiting;   /* for the second pass, so its result may yet be replaced */
};

/* passes.c */

/* Measures and records each task that is not done. Whatever ends it, each recorded case has been shown once. */
bool passes_measure(struct measuring *own, struct error *err);

/* task.c. The first two record the case, and fail only with an error that ends the run. */

/* Builds the case, and gives it a result within `seconds`, or within `unpaired` where its verdict needs no pairs. */
bool task_measure(struct measuring *run, struct measured_case *entry, double seconds, double unpaired,
                  struct error *err);
/* Takes more pairs for a pairing of the case, after pairing_resume(), and judges the case again. */
bool task_resume(struct measuring *run, struct measured_case *entry, struct pairing *pairing, double seconds,
                 struct error *err);
bool pairing_is_with_baseline(const struct pairing *pairing);

/* run.c */

/* Puts the result at its place in the run, where it counts whatever ends the run, and shows it unless it is waiting.
 * `move` is as for journal_add_case(). */
bool run_put_case(struct measuring *own, const struct measured_case *entry, const struct anchor_move *move,
                  struct error *err);
