/* Two sides that run at once on the same CPUs, in alternating slices of a call, each charged only its own time.
 * The machine's changes of speed within a long call then reach both. harness/worker/slices.c is the other end. */
#pragma once

#include "harness/measure/trial.h"

/* Whether the trial is asked for slices, and its calls are long and alike enough. */
bool slicing_applies(const struct trial *trial);
/* Gives the workers the pages' twin, so that each has outputs of its own, and sets trial->is_sliced, but not
 * if memory is short, or a kernel has taken the signal for itself. */
bool slicing_prepare(struct trial *trial, struct error *err);
/* The turns of the last round. The first side in the order has the first slice. */
bool slicing_run(struct trial *trial, struct sample **order, struct error *err);
