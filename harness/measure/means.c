#include "harness/measure/means.h"

#include <math.h>

/* Each series of means takes this share of the risk, on top of that of the usual calls. */
static const double RISK_SHARE = 0.125;
/* For an interval that withholds verdicts and gives none. */
static const double WITHHOLDING_RISK = 0.05;
/* As a logarithm. A noisy machine seldom moves the total this far. */
static const double TOTAL_NOISE = 0.04;
/* The machine is forgiven a spike in so many seconds and calls. The calls of one process bound it too, or a slow call
 * that only the longest process reached would pass for a spike. */
static const double SECONDS_FOR_SPIKE = 2, CALLS_FOR_SPIKE = 1000, CALLS_OF_PROCESS_FOR_SPIKE = 500;

static void total_add(struct total *total, const struct pair *pair) {
    cost_add(&total->costs[HEAD], &pair->costs[HEAD]);
    cost_add(&total->costs[BASE], &pair->costs[BASE]);
    total->calls += pair->calls;
    if (pair->calls > total->most_calls) total->most_calls = pair->calls;
    total->seconds += pair->seconds;
    total->squares +=
        pow(pair->costs[HEAD].sum * exp(-pair->usual / 2) - pair->costs[BASE].sum * exp(pair->usual / 2), 2);
}

void means_add(struct means *means, const struct pair *pair) {
    if (!pair->batches) return;
    series_add(pair->is_long ? &means->of_long : &means->of_short, pair->mean, 0);
    total_add(&means->all, pair);
    if (pair->is_long) total_add(&means->long_ones, pair);
}

static size_t forgiven_spikes(const struct total *total) {
    double count = fmin(1 + total->seconds / SECONDS_FOR_SPIKE, (double)total->calls / CALLS_FOR_SPIKE);
    return (size_t)fmin(MOST_SPIKES, fmin(count, (double)total->most_calls / CALLS_OF_PROCESS_FOR_SPIKE));
}

static double total_without_spikes(const struct total *total, size_t side) {
    double sum = total->costs[side].sum;
    for (size_t i = 0; i < forgiven_spikes(total); i++) sum -= total->costs[side].spikes[i];
    return sum;
}

/* The standard error of the totals' log ratio. Where both sides have rare slow calls, equal totals may be luck. */
static double total_error(const struct total *total) {
    double squares = total->squares;
    for (size_t i = 0; i < forgiven_spikes(total); i++)
        squares -= pow(total->costs[HEAD].spikes[i], 2) + pow(total->costs[BASE].spikes[i], 2);
    return sqrt(fmax(0, squares) / (total->costs[HEAD].sum * total->costs[BASE].sum));
}

/* The log ratio of the totals, as near to `wanted` as leaving out either side's spikes can bring it. */
static double total_nearest(const struct total *total, double wanted) {
    double low = log(total_without_spikes(total, HEAD) / total->costs[BASE].sum);
    double high = log(total->costs[HEAD].sum / total_without_spikes(total, BASE));
    return fmax(low, fmin(high, wanted));
}

/* By more than would matter beside a change of that size. */
static bool lies_outside(double value, struct interval interval, double threshold) {
    double slack = fmax(threshold, fabs(interval.estimate)) / 2;
    return value > interval.high + slack || value < interval.low - slack;
}

static bool is_far(const struct total *total, double log_ratio, double threshold) {
    struct interval near = {log_ratio, log_ratio - TOTAL_NOISE, log_ratio + TOTAL_NOISE};
    return total->costs[HEAD].sum && lies_outside(total_nearest(total, log_ratio), near, threshold);
}

/* Where only some short pairs meet a slow call, or the machine is noisy, their interval is wide enough for anything. */
static bool is_unexplained(const struct means *means, const struct total *total, double threshold) {
    struct interval of_short;
    return total->costs[HEAD].sum && series_interval(&of_short, &means->of_short, WITHHOLDING_RISK) &&
           (lies_outside(total_nearest(total, of_short.estimate), of_short, threshold) ||
            is_far(total, of_short.estimate, threshold));
}

/* In the total of all, many short pairs would dilute what the few long ones have met. */
bool means_are_unexplained(const struct means *means, double threshold) {
    return is_unexplained(means, &means->long_ones, threshold) || is_unexplained(means, &means->all, threshold);
}

bool means_dispute(const struct means *means, double log_ratio, double threshold) {
    struct interval of_short;
    if (is_far(&means->all, log_ratio, threshold)) return true;
    return series_interval(&of_short, &means->of_short, WITHHOLDING_RISK) &&
           lies_outside(log_ratio, of_short, threshold);
}

static enum verdict judge(struct interval interval, double threshold) {
    return interval_comparison(interval, threshold).verdict;
}

/* The means are the noisier, so they count only where they tell something else. Doubt does not undo a slowdown. */
static bool overrule(struct interval *interval, const struct series *series, double risk, double threshold) {
    struct interval mean;
    if (!series_interval(&mean, series, risk * RISK_SHARE)) return false;
    enum verdict before = judge(*interval, threshold), after = judge(mean, threshold);
    bool differs = interval->estimate < mean.low || interval->estimate > mean.high ||
                   (verdict_is_change(after) && after != before);
    if (!differs || (before == VERDICT_SLOWER && after == VERDICT_INCONCLUSIVE)) return false;
    *interval = mean;
    return true;
}

bool means_revise(struct interval *interval, const struct means *means, double risk, double threshold) {
    if (!means->all.costs[HEAD].sum) return false;
    bool by_short = overrule(interval, &means->of_short, risk, threshold);
    bool by_long = overrule(interval, &means->of_long, risk, threshold);
    struct interval of_short;
    if (!by_long && !verdict_is_change(judge(*interval, threshold)) &&
        series_interval(&of_short, &means->of_short, WITHHOLDING_RISK)) {
        interval_include(interval, of_short.low);
        interval_include(interval, of_short.high);
    }
    enum verdict verdict = judge(*interval, threshold);
    /* The total is too noisy to withhold every gain that it does not happen to confirm. */
    if (verdict == VERDICT_FASTER && !means_are_unexplained(means, threshold) &&
        !means_dispute(means, interval->estimate, threshold))
        return by_short || by_long;
    const struct total *doubted = is_unexplained(means, &means->long_ones, threshold) ? &means->long_ones : &means->all;
    double total = total_nearest(doubted, interval->estimate);
    double error = verdict == VERDICT_SAME ? total_error(&means->all) : 0;
    interval->high = fmax(interval->high, total + error);
    if (verdict != VERDICT_SLOWER) interval->low = fmin(interval->low, total - error);
    return by_short || by_long;
}
