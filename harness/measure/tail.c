#include "harness/measure/tail.h"

#include "base/clock.h"
#include "base/stats.h"

/* A batch is slow from this multiple of the median on. The machine's changes of speed stay below it. */
static const double SLOW = 1.75;
/* The share that slow batches must add to a process's mean. */
static const double SKEW = 0.05;
enum { LEAST_BATCHES = 20, MOST_KEPT = 1 << 20, BATCHES_FOR_ONE_IN_TAIL = 100 };

static const struct metric_def MEAN_TIME = {"mean_time", "s", .role = METRIC_EXPLAINS},
                               TAIL_TIME = {"tail_time", "s", .role = METRIC_EXPLAINS};

static bool is_skewed(const double *batches, size_t count) {
    double median = stats_median(batches, count), excess = 0;
    for (size_t i = 0; i < count; i++)
        if (batches[i] > SLOW * median) excess += batches[i] - median;
    return excess > SKEW * median * (double)count;
}

void tail_add(struct arena *arena, struct tail *tail, const double *batches, size_t count) {
    if (tail->count >= MOST_KEPT) return;
    for (size_t i = 0; i < count; i++) *ARENA_PUSH(arena, tail->batches, tail->count) = batches[i];
    if (count < LEAST_BATCHES) return;
    tail->processes++;
    tail->skewed_processes += is_skewed(batches, count);
}

bool tail_is_heavy(const struct tail *tail) {
    return tail->processes >= 3 && 3 * tail->skewed_processes > 2 * tail->processes;
}

static double mean_of(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += values[i];
    return sum / (double)count;
}

static void add_metrics(struct arena *arena, struct case_result *result, double mean, double slow) {
    case_add_metric(arena, result, MEAN_TIME, &mean, 1);
    case_add_metric(arena, result, TAIL_TIME, &slow, 1);
    strings_printf(arena, &result->notes, "its calls differ: the mean is %s, and %s in the slowest 1%% of batches",
                   clock_format_duration(arena, mean), clock_format_duration(arena, slow));
}

void tail_adopt(struct arena *arena, struct case_result *result, const struct case_result *later) {
    const struct metric *mean = case_metric(later, MEAN_TIME.name), *slow = case_metric(later, TAIL_TIME.name);
    if (mean && slow && !case_metric(result, MEAN_TIME.name)) add_metrics(arena, result, mean->value, slow->value);
}

void tail_describe(struct arena *arena, struct case_result *result, const struct tail *tail) {
    if (!tail->count) return;
    stats_sort(tail->batches, tail->count);
    size_t slowest = (tail->count + BATCHES_FOR_ONE_IN_TAIL - 1) / BATCHES_FOR_ONE_IN_TAIL;
    double mean = mean_of(tail->batches, tail->count), slow = mean_of(tail->batches + tail->count - slowest, slowest);
    add_metrics(arena, result, mean, slow);
}
