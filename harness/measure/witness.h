/* The whole calls that run beside sliced ones, and whether they bear those out.
 *
 * Slices charge a side only its CPU time, and make it share the caches. Whole calls are noisier, but are what a user
 * of the kernel gets. */
#pragma once

#include "harness/measure/rounds.h"
#include "harness/measure/series.h"

/* The share by which slicing may lengthen a call, as each slice refills the caches. Both sides pay that alike, so it
 * dilutes a change by as much. */
static const double MOST_INFLATION = 0.5;

struct witness {
    struct series whole;
    size_t compared, longer, shorter; /* trials with both kinds of round; those whose slices took far longer or less */
};

/* `whole` is NULL for a trial without a whole round. The log ratio of its processes' first calls then serves. */
void witness_add(struct witness *witness, const struct pair *sliced, const struct pair *whole, double first_calls);
/* Whether slicing changes how long the calls take. It can be asked after every trial. */
bool witness_sees_disturbance(const struct witness *witness);
/* Whether the whole calls rule out all that the sliced comparison allows. Ask once. */
bool witness_contradicts(const struct witness *witness, const struct comparison *sliced);
/* Widens a change's interval away from 1, to hold the whole calls' ratio. */
void witness_widen(const struct witness *witness, struct comparison *sliced);
