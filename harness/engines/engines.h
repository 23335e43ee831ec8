/* The engines: ways of taking a sample. Each is a file here and a line in registry.c, and fills in the
 * `struct engine` of harness/measure/trial.h. */
#pragma once

#include "harness/measure/subject.h"
#include "harness/measure/trial.h"

/* Gives the lab its engines, and the one that --engine names. An unknown name is ERR_INPUT. */
bool engines_install(struct arena *arena, struct lab *lab, const char *name, struct error *err);

/* Steps from batches.c, for all engines that call the kernel in a worker. */

bool batches_start(struct sample *sample, struct error *err);
bool batches_call(struct sample *sample, struct error *err);
/* Adds the placement, in the head's first trial. */
bool batches_observe(struct sample *sample, struct error *err);
/* Times batches for as long as one process should live, and gives the median seconds of a call. If `counts` is not
 * NULL, the side's counters are added to it. */
bool batches_time(struct sample *sample, double *seconds, double *counts, struct error *err);
/* The seconds that one process should live: about ten fit in the budget, or up to a hundred of a fifth of a second. */
double batches_process_length(const struct trial *trial);
/* The number of calls that should fill `target` seconds, given that `calls` took `wall`. Grows tenfold at most. */
uint64_t batches_scale(uint64_t calls, double wall, double target);
