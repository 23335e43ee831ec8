/* Who works when in a trial: one side at a time, in rounds of random order, or two sides at once in slices. */
#pragma once

#include "harness/measure/trial.h"

/* The rounds of pages_poison(). */
enum { BEFORE_TIMING, AFTER_TIMING };

void turns_shuffle(struct trial *trial, struct sample **order, size_t count);
/* Has this side alone do the work, which may be NULL. */
bool turns_step(engine_step *work, struct sample *sample, struct error *err);
/* The same, and verifies the outputs that it leaves. `context` is that of a wrong one, or NULL. */
bool turns_checked_step(engine_step *work, struct sample *sample, unsigned round, const char *context,
                        struct error *err);
/* The engine's run(), for one turn or for all the calls of a side that is alive alone. */
bool turns_run_side(struct sample *sample, struct error *err);
/* Fills in the trial's rounds. */
bool turns_take(struct trial *trial, struct sample **order, size_t count, struct error *err);
