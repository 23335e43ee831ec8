#include "harness/measure/series.h"

#include "base/ranks.h"
#include "results/verdict/verdict.h"

#include <math.h>

void series_add(struct series *series, double log_ratio, double weight) {
    if (series->count == SERIES_ROOM) return;
    size_t at = series->count++;
    for (; at && series->sorted[at - 1] > log_ratio; at--) {
        series->sorted[at] = series->sorted[at - 1];
        series->weights[at] = series->weights[at - 1];
    }
    series->sorted[at] = log_ratio;
    series->weights[at] = weight;
}

bool series_interval(struct interval *interval, const struct series *series, double risk) {
    if (series->weights[0] > 0)
        return ranks_weighted(&interval->estimate, &interval->low, &interval->high, series->sorted, series->weights,
                              series->count, risk);
    if (!ranks_interval(&interval->low, &interval->high, series->sorted, series->count, risk)) return false;
    interval->estimate = ranks_estimate(series->sorted, series->count);
    return true;
}

struct comparison interval_comparison(struct interval interval, double threshold) {
    struct comparison comparison = {
        .ratio = exp(interval.estimate), .low = exp(interval.low), .high = exp(interval.high), .threshold = threshold};
    comparison.verdict = verdict_of(&comparison);
    return comparison;
}

void interval_include(struct interval *interval, double value) {
    interval->low = fmin(interval->low, value);
    interval->high = fmax(interval->high, value);
}
