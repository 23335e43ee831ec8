#include "harness/measure/judge.h"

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
static const size_t early_counts[] = {12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384};

/* The share of a half-width by which a change must clear a bound to be seen nine times in ten. */
static const double MARGIN = 0.5;

static double suite_risk(const struct judge *judge, struct look look) {
    return SUITE_RISK / (double)(judge->rivals ? judge->rivals : 1) * look.suite_share;
}

/* Fills the comparison from the interval at that risk. False if the pairs are too few for one. */
static bool assess(struct comparison *comparison, const struct judge *judge, double risk) {
    double low = 0, high = 0;
    if (!ranks_interval(&low, &high, judge->sorted, judge->count, risk)) return false;
    double estimate = ranks_estimate(judge->sorted, judge->count), half = (high - low) / 2;
    *comparison = (struct comparison){
        .ratio = exp(estimate),
        .low = exp(low),
        .high = exp(high),
        .confidence = 1 - CASE_RISK,
        .threshold = judge->threshold,
        .detectable = expm1(fmax(log(1 + judge->threshold), half) + MARGIN * half),
        .pairs = judge->count,
    };
    comparison->verdict = verdict_of(comparison);
    return true;
}

/* Returns true for a suspect: a change by the case's own interval, but not by the stricter one of the suite. */
static bool look_at(struct judge *judge, struct look look) {
    struct comparison *own = &judge->comparison, strict;
    double risk = suite_risk(judge, look);
    assess(own, judge, CASE_RISK * look.case_share);
    if (risk >= CASE_RISK * look.case_share || own->verdict == VERDICT_SAME) return false;
    bool suspect = verdict_is_change(own->verdict);
    if (!assess(&strict, judge, risk)) return suspect;
    own->detectable = strict.detectable;
    if (!suspect || strict.verdict == own->verdict) return false;
    /* The interval that is reported is the one that the verdict follows from. */
    *own = strict;
    own->confidence = 1 - suite_risk(judge, (struct look){1, 1});
    return true;
}

static bool look_early(struct judge *judge) {
    for (size_t i = 0; i < ARRAY_LEN(early_counts); i++)
        if (judge->count == early_counts[i])
            return !look_at(judge, i ? EARLY_LOOK : FIRST_LOOK) && comparison_is_settled(&judge->comparison);
    return false;
}

bool judge_add(struct judge *judge, double log_ratio, bool out_of_time) {
    size_t at = judge->count++;
    for (; at && judge->sorted[at - 1] > log_ratio; at--) judge->sorted[at] = judge->sorted[at - 1];
    judge->sorted[at] = log_ratio;

    if (judge->confirm_at) {
        if (judge->count < judge->confirm_at) return false;
        look_at(judge, CONFIRMING_LOOK);
        return true;
    }
    if (judge->count < LEAST_PAIRS) return false;
    if (!out_of_time && judge->count < MOST_PAIRS) return look_early(judge);
    if (!look_at(judge, LAST_LOOK)) return true;
    /* With the very fewest, all would have to agree in sign, and one wild pair would hide any change. */
    size_t least = ranks_least_count(suite_risk(judge, CONFIRMING_LOOK)) + LEAST_PAIRS;
    judge->confirm_at = judge->count + LEAST_PAIRS > least ? judge->count + LEAST_PAIRS : least;
    return false;
}
