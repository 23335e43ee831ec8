#include "harness/measure/sequential.h"

#include "base/ranks.h"
#include "results/verdict/verdict.h"

#include <math.h>

/* That a case's interval misses the truth, and that any unchanged case of a suite is called changed. */
static const double CASE_RISK = 0.01, SUITE_RISK = 0.04;

/* Over all looks, each kind of share adds up to 1. */
struct look {
    double case_share, suite_share;
};

/* The shares of the first and of the last look are just enough for twelve and for eight pairs of one sign. */
static const struct look FIRST_LOOK = {0.05, 0.05}, EARLY_LOOK = {0.01, 0.01}, LAST_LOOK = {0.79, 0.43},
                         CONFIRMING_LOOK = {0.06, 0.42};
/* A ranking has many comparisons, and most are plain. Twelve pairs of one sign are enough for eight variants. */
static const struct look FIRST_ORDERING_LOOK = {0.05, 0.35}, CONFIRMING_ORDERING_LOOK = {0.06, 0.12};
static const size_t early_counts[] = {12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384};

/* The share of a half-width by which a change must clear a bound to be seen nine times in ten. */
static const double MARGIN = 0.5;

static double suite_risk(const struct sequential_test *test, struct look look) {
    return SUITE_RISK / (double)(test->cases_in_family ? test->cases_in_family : 1) * look.suite_share;
}

/* Fills the comparison from the interval at that risk. False if the pairs are too few for one. */
static bool assess(struct comparison *comparison, const struct sequential_test *test, double risk) {
    double low = 0, high = 0;
    if (!ranks_interval(&low, &high, test->sorted, test->count, risk)) return false;
    double estimate = ranks_estimate(test->sorted, test->count), half = (high - low) / 2;
    *comparison = (struct comparison){
        .ratio = exp(estimate),
        .low = exp(low),
        .high = exp(high),
        .confidence = 1 - CASE_RISK,
        .threshold = test->threshold,
        .detectable = expm1(fmax(log(1 + test->threshold), half) + MARGIN * half),
        .pairs = test->count,
    };
    comparison->verdict = verdict_of(comparison);
    return true;
}

/* Returns true for a suspect: a change by the case's own interval, but not by the stricter one of the suite. */
static bool look_at(struct sequential_test *test, struct look look) {
    struct comparison *own = &test->comparison, strict;
    double risk = suite_risk(test, look);
    assess(own, test, CASE_RISK * look.case_share);
    if (risk >= CASE_RISK * look.case_share || own->verdict == VERDICT_SAME) return false;
    bool suspect = verdict_is_change(own->verdict);
    if (!assess(&strict, test, risk)) return suspect;
    own->detectable = strict.detectable;
    if (!suspect || strict.verdict == own->verdict) return false;
    /* The interval that is reported is the one that the verdict follows from. */
    *own = strict;
    own->confidence = 1 - suite_risk(test, (struct look){1, 1});
    return true;
}

/* A ranking does not look before a look can separate two variants. */
static size_t least_pairs(const struct sequential_test *test) {
    size_t least = test->only_order ? ranks_least_count(suite_risk(test, FIRST_ORDERING_LOOK)) : 0;
    return least > LEAST_PAIRS ? least : LEAST_PAIRS;
}

static bool look_early(struct sequential_test *test) {
    const struct comparison *own = &test->comparison;
    struct look first = test->only_order ? FIRST_ORDERING_LOOK : FIRST_LOOK;
    for (size_t i = 0; i < ARRAY_LEN(early_counts); i++)
        if (test->count == early_counts[i])
            return !look_at(test, i && early_counts[i - 1] >= least_pairs(test) ? EARLY_LOOK : first) &&
                   (comparison_is_settled(own) || (test->only_order && verdict_is_change(own->verdict)));
    return false;
}

bool sequential_add(struct sequential_test *test, double log_ratio, bool out_of_time) {
    size_t at = test->count++;
    for (; at && test->sorted[at - 1] > log_ratio; at--) test->sorted[at] = test->sorted[at - 1];
    test->sorted[at] = log_ratio;

    struct look confirming = test->only_order ? CONFIRMING_ORDERING_LOOK : CONFIRMING_LOOK;
    if (test->confirm_at) {
        if (test->count < test->confirm_at) return false;
        look_at(test, confirming);
        return true;
    }
    if (test->count < least_pairs(test)) return false;
    if (!out_of_time && test->count < MOST_PAIRS) return look_early(test);
    if (!look_at(test, LAST_LOOK)) return true;
    /* With the very fewest, all would have to agree in sign, and one wild pair would hide any change. */
    size_t least = ranks_least_count(suite_risk(test, confirming)) + LEAST_PAIRS;
    test->confirm_at = test->count + LEAST_PAIRS > least ? test->count + LEAST_PAIRS : least;
    return false;
}
