/* Timing one build by itself. A fresh process is the unit of evidence: the batches within one share its luck with
 * addresses and pages, so together they give a single sample. */
#pragma once

#include "harness/measure/side.h"
#include "results/runfile/run.h"

enum { LEAST_PROCESSES = 3 };

/* The number of calls that should fill `target` seconds, given that `calls` took `wall`. Grows tenfold at most. */
uint64_t sampler_scale_batch(uint64_t calls, double wall, double target);

/* Adds `time`, the sampling and the placement to the result. Passes the deadline only to reach LEAST_PROCESSES. */
bool sample_time(struct arena *arena, struct case_result *result, struct side *side, double deadline,
                 struct error *err);
/* Adds a metric for each of the counters, or else the reason for its absence, from processes of their own.
 * Passes the deadline only to count each once. */
bool sample_counters(struct arena *arena, struct case_result *result, struct side *side, struct strings counters,
                     double deadline, struct error *err);
