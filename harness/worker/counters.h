/* The event counters of one pass, over all threads of the worker. */
#pragma once

#include "harness/worker/protocol.h"

/* Starts as many of the job's counters as can run at once, says what became of each, and returns their number. */
size_t counters_open(const struct worker_job *job, struct counter_state *states);
/* Adds `sign` times each running counter's reading to its total. */
bool counters_add(double *totals, int sign, struct error *err);

/* bench-counters.so exports one of these as papi_counters. PAPI takes milliseconds to load, which a worker that
 * counts nothing should not pay. */
struct counter_module {
    void (*add)(const char *name, struct counter_state *state);
    bool (*start)(struct error *err);
    bool (*read)(long long *values, struct error *err); /* those counting, in the order added */
};
