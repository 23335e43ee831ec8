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

struct looks {
    struct look first, early, last, confirming;
};

/* The shares of the first and of the last look are just enough for twelve and for eight pairs of one sign. */
static const struct looks VERDICT_LOOKS = {{0.05, 0.05}, {0.01, 0.01}, {0.79, 0.43}, {0.06, 0.42}};
/* A ranking has many comparisons, and few of them last until time is up. Twelve pairs of one sign are enough for eight
 * variants. */
static const struct looks ORDERING_LOOKS = {{0.05, 0.35}, {0.04, 0.04}, {0.49, 0.15}, {0.06, 0.1}};
static const size_t early_counts[] = {12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384};

/* Giving up is not considered before this share of the time, and looks at an interval of this risk. */
static const double EARLIEST_FUTILITY = 0.25, FUTILITY_RISK = 0.2;
/* The share of a half-width by which a change must clear a bound to be seen nine times in ten. */
static const double MARGIN = 0.5;

static const struct looks *looks_of(const struct sequential_test *test) {
    return test->standard.only_order ? &ORDERING_LOOKS : &VERDICT_LOOKS;
}

static double suite_risk(const struct sequential_test *test, struct look look) {
    size_t cases = test->standard.cases_in_family;
    return SUITE_RISK / (double)(cases ? cases : 1) * look.suite_share;
}

/* For a look that each of two passes may take. */
static struct look in_one_pass(const struct sequential_test *test, struct look look) {
    return test->standard.may_resume ? (struct look){look.case_share / 2, look.suite_share / 2} : look;
}

static struct look last_look(const struct sequential_test *test) {
    return in_one_pass(test, looks_of(test)->last);
}

/* Fills the comparison from the interval at that risk. False if the pairs are too few for one. */
static bool assess(struct comparison *comparison, const struct sequential_test *test, double risk) {
    double threshold = test->standard.threshold;
    struct interval usual;
    if (!series_interval(&usual, &test->usual, risk)) return false;
    struct interval interval = usual;
    bool by_means = means_revise(&interval, &test->means, risk, threshold);
    double low = interval.low * (1 + test->understatement), high = interval.high * (1 + test->understatement);
    interval_include(&interval, low);
    interval_include(&interval, high);
    *comparison = interval_comparison(interval, threshold);
    double half = (by_means ? interval.high - interval.low : usual.high - usual.low) / 2;
    comparison->confidence = 1 - CASE_RISK;
    comparison->detectable = expm1(fmax(log(1 + threshold), half) + MARGIN * half);
    comparison->pairs = test->usual.count;
    if (by_means && fabs(interval.estimate - usual.estimate) > threshold) comparison->usual_ratio = exp(usual.estimate);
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
    size_t least = ranks_least_count(CASE_RISK * last_look(test).case_share);
    size_t to_order = test->standard.only_order ? ranks_least_count(suite_risk(test, ORDERING_LOOKS.first)) : 0;
    return least > to_order ? least : to_order;
}

static bool ends_early(const struct sequential_test *test) {
    const struct comparison *own = &test->comparison;
    if (own->verdict != VERDICT_SLOWER && test->awaits_calls) return false;
    bool is_open = means_dispute(&test->means, log(own->ratio), own->threshold) ||
                   (!sequential_is_plainly_slower(test) && means_are_unexplained(&test->means, own->threshold));
    if (is_open && !own->usual_ratio) return false;
    return comparison_is_settled(own) || (test->standard.only_order && verdict_is_change(own->verdict));
}

static bool look_early(struct sequential_test *test) {
    struct look first = looks_of(test)->first, later = looks_of(test)->early;
    for (size_t i = 0; i < ARRAY_LEN(early_counts); i++)
        if (test->usual.count == early_counts[i])
            return !look_at(test, i && early_counts[i - 1] >= least_pairs(test) ? later : first) && ends_early(test);
    return false;
}

void sequential_record(struct sequential_test *test, const struct pair *pair) {
    series_add(&test->usual, pair->usual, pair->weight);
    means_add(&test->means, pair);
}

bool sequential_add(struct sequential_test *test, const struct pair *pair, bool out_of_time) {
    sequential_record(test, pair);
    size_t count = test->usual.count;
    struct look confirming = in_one_pass(test, looks_of(test)->confirming);
    if (test->confirm_at) {
        if (count < test->confirm_at) return false;
        test->confirm_at = 0;
        look_at(test, confirming);
        return true;
    }
    if (count < least_pairs(test)) return false;
    if (!out_of_time && count < MOST_PAIRS) return look_early(test);
    if (!look_at(test, last_look(test))) return true;
    /* With the very fewest, all would have to agree in sign, and one wild pair would hide any change. */
    size_t least = ranks_least_count(suite_risk(test, confirming)) + LEAST_PAIRS;
    test->confirm_at = count + LEAST_PAIRS > least ? count + LEAST_PAIRS : least;
    return false;
}

bool sequential_is_plainly_slower(const struct sequential_test *test) {
    const struct series *usual = &test->usual;
    /* In a ranking, the slower usual call may belong to the faster variant. */
    return !test->standard.only_order && usual->count &&
           usual->sorted[usual->count / 4] > fmax(LARGE_CHANGE, log(1 + test->standard.threshold));
}

/* Intervals narrow with the root of the time. */
bool sequential_is_futile(const struct sequential_test *test, double share_used) {
    double threshold = test->standard.threshold, narrowing = sqrt(share_used);
    struct comparison now;
    struct interval likely;
    if (share_used < EARLIEST_FUTILITY || test->confirm_at || !assess(&now, test, suite_risk(test, last_look(test))) ||
        !series_interval(&likely, &test->usual, FUTILITY_RISK))
        return false;
    double detectable = log1p(now.detectable) / (1 + MARGIN) * narrowing;
    bool may_differ = fmax(likely.high, -likely.low) > fmax(threshold, detectable);
    bool may_be_same = log(now.high / now.low) / 2 * narrowing < threshold;
    return !may_differ && !may_be_same && !now.usual_ratio && !means_are_unexplained(&test->means, threshold) &&
           !means_dispute(&test->means, likely.estimate, threshold);
}
