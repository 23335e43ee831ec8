/* A kernel's `setup` and `teardown` in each of its processes, and the time that they take. */
#pragma once

#include "harness/measure/side.h"
#include "results/runfile/run.h"

/* A set-up this long costs more than the timing in its process, so no more processes are taken than are needed. */
static const double SLOW_SET_UP = 0.1;

enum { MOST_SET_UP_SAMPLES = 32 };

/* Of all processes of one case: its own, and those of its reference and of the builds that it is paired with. */
struct set_up_cost {
    size_t count;
    double seconds;      /* with the teardowns */
    const char *library; /* the case's own, whose set-ups give the samples */
    double samples[MOST_SET_UP_SAMPLES];
    size_t sample_count;
};

/* Both do nothing for a kernel that has no such function. */

/* side_start() calls this. */
bool side_set_up(struct side *side, struct error *err);
/* Call this after the last call of a process in which all went well. It replaces the worker's reply. */
bool side_tear_down(struct side *side, struct error *err);

/* Of one set-up of the case's own; 0 if there has been none. */
double set_up_usual_seconds(const struct set_up_cost *cost);
/* Adds the metric `setup_time` to a result that is ok. */
void set_up_add_metric(struct arena *arena, struct case_result *result, const struct set_up_cost *cost);
/* Adds the cost to the result's `sampling`, with a note if the set-up is slow. Call it once for each cost. */
void set_up_add_cost(struct arena *arena, struct case_result *result, const struct set_up_cost *cost);
