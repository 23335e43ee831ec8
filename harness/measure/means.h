/* What the pairs show of the mean call, which differs from the usual call where the cost lies in rare ones.
 *
 * A kernel's slow calls come on the same side in pair after pair, and the machine's spikes fall on either. So only a
 * test over the pairs can show a change. The total over all calls has no such test, and can only withhold a verdict. */
#pragma once

#include "harness/measure/rounds.h"
#include "harness/measure/series.h"

/* The cost of all calls in some pairs. */
struct total {
    struct cost costs[2];     /* HEAD and BASE */
    size_t calls, most_calls; /* in all those pairs, and in one */
    double seconds;
    double squares; /* of each pair's difference in cost, beyond what its usual calls account for */
};

/* Long pairs are kept apart, since a short process may never reach its first slow call. */
struct means {
    struct series of_short, of_long;
    struct total all, long_ones;
};

void means_add(struct means *means, const struct pair *pair);
/* Whether a total lies where the short pairs cannot account for it, so that long ones are needed. */
bool means_are_unexplained(const struct means *means, double threshold);
/* Whether the total or the short pairs' means seem to tell another ratio, though they cannot overrule it yet. */
bool means_dispute(const struct means *means, double log_ratio, double threshold);
/* Takes the interval of the usual calls at that risk, and leaves the one to judge by. Returns true if the means have
 * replaced it; otherwise it is at most widened. */
bool means_revise(struct interval *interval, const struct means *means, double risk, double threshold);
