/* What the trials so far show of one side against another, and whether more are wanted. */
#pragma once

#include "harness/measure/sequential.h"
#include "harness/measure/trial.h"

/* It is a plain value in the arena, and outlives the trials and their sides. */
struct evidence *evidence_new(struct arena *arena, struct standard standard);
/* Tells the next trial what is needed of it. Of several evidences, the trial serves the most demanding. */
void evidence_plan(const struct evidence *evidence, struct trial *trial);
/* Takes one pair from a finished trial, in which `head` and `base` are the places of the two sides. `out_of_time` must
 * not depend on the ratios. Fails with ERR_FAILED if the sides' metrics have no ratio. */
bool evidence_add(struct evidence *evidence, const struct trial *trial, size_t head, size_t base, bool out_of_time,
                  struct error *err);
/* See sequential_is_futile(). `share_used` is of the time that the comparison may take. */
bool evidence_is_futile(const struct evidence *evidence, double share_used);
/* NULL while more pairs are wanted. Its texts live in the evidence's arena. */
const struct comparison *evidence_verdict(const struct evidence *evidence);
/* Asks for more pairs after an inconclusive verdict, which then count together with the earlier ones. It can be done
 * once, with `may_resume`; returns false where it cannot. */
bool evidence_resume(struct evidence *evidence);
