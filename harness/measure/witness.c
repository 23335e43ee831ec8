#include "harness/measure/witness.h"

#include "base/ranks.h"

#include <math.h>

/* That sound slices are set aside, which costs only time. It is higher for `same`, where an error is quiet. */
static const double RISK = 0.01, RISK_FOR_SAME = 0.05;
enum { LEAST_COMPARED = 3 };

static double inflation(const struct pair *sliced, const struct pair *whole, size_t side) {
    return log(sliced->costs[side].sum / (double)sliced->batches / (whole->costs[side].sum / (double)whole->batches));
}

void witness_add(struct witness *witness, const struct pair *sliced, const struct pair *whole, double first_calls) {
    series_add(&witness->whole, whole ? whole->usual : first_calls, 0);
    if (!whole) return;
    double head = inflation(sliced, whole, HEAD), base = inflation(sliced, whole, BASE);
    witness->compared++;
    witness->longer += fmax(head, base) > log(1 + MOST_INFLATION);
    witness->shorter += fmin(head, base) < -log(1 + MOST_INFLATION);
}

bool witness_sees_disturbance(const struct witness *witness) {
    size_t most = witness->longer > witness->shorter ? witness->longer : witness->shorter;
    return witness->compared >= LEAST_COMPARED && 4 * most > 3 * witness->compared;
}

bool witness_contradicts(const struct witness *witness, const struct comparison *sliced) {
    struct interval whole, allowed = {.low = log(sliced->low), .high = log(sliced->high)};
    /* The whole calls are too few to have met the rare ones. */
    if (sliced->usual_ratio) interval_include(&allowed, log(sliced->usual_ratio));
    return !series_interval(&whole, &witness->whole, sliced->verdict == VERDICT_SAME ? RISK_FOR_SAME : RISK) ||
           whole.low > allowed.high || whole.high < allowed.low;
}

void witness_widen(const struct witness *witness, struct comparison *sliced) {
    double ratio = exp(ranks_estimate(witness->whole.sorted, witness->whole.count));
    if (sliced->verdict == VERDICT_SLOWER) sliced->high = fmax(sliced->high, ratio);
    if (sliced->verdict == VERDICT_FASTER) sliced->low = fmin(sliced->low, ratio);
}
