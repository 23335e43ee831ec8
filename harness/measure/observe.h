/* Recording how a case really ran, and noting where that was not as asked. */
#pragma once

#include "harness/measure/trial.h"

/* Both read the placement of a process that has been timed and still lives into the sample's result. */

/* Only the CPUs that it may use. Gives those of each of its threads as text. */
struct strings observe_cpus(struct sample *sample, hwloc_bitmap_t obtained);
/* Also its threads, pages and runtimes. A threading runtime with more threads than the case has is ERR_FAILED. */
bool observe_worker(struct sample *sample, struct error *err);

/* Copies what a sample's result says about how it ran. A result that has metrics gets only `absent`. */
void observe_keep(struct arena *arena, struct case_result *result, const struct case_result *first);
