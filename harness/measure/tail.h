/* The mean and the tail of one side's batches, for a kernel whose rare calls cost much more than `time` says. */
#pragma once

#include "results/runfile/run.h"

struct tail {
    double *batches; /* own seconds a call */
    size_t count;
    size_t processes, skewed_processes;
};

/* Takes the batches of one process. */
void tail_add(struct arena *arena, struct tail *tail, const double *batches, size_t count);
/* Whether slow batches raise the mean in most processes, which the machine's own spikes do not. */
bool tail_is_heavy(const struct tail *tail);
/* Gives the result those metrics of a later measurement of its case, unless it has them. */
void tail_adopt(struct arena *arena, struct case_result *result, const struct case_result *later);
/* Adds `mean_time`, `tail_time` and a note, if there are any batches. */
void tail_describe(struct arena *arena, struct case_result *result, const struct tail *tail);
