#include "results/detect/detect.h"
#include "base/stats.h"

#include <math.h>

enum { LEAST_RUN = 5, WINDOW = 30 };

static double median_near(const double *values, size_t from, size_t to) {
    return stats_median(values + from, to - from);
}

/* How far the step at `at` stands out from the noise on both sides of it. */
static double contrast(const double *values, size_t from, size_t at, size_t to) {
    double before = median_near(values, from, at), after = median_near(values, at, to), gain = 0, spread = 0;
    if (fabs(after - before) <= 0.005 * fabs(before)) return 0;
    for (size_t i = from; i < to; i++) spread += fabs(values[i] - (i < at ? before : after));
    double middle = median_near(values, from, to);
    for (size_t i = from; i < to; i++) gain += fabs(values[i] - middle);
    return (double)(to - from) * log(gain / (spread + 1e-9 * gain));
}

size_t detect_steps(struct arena *arena, struct level_step **steps, const double *values, size_t count) {
    size_t found = 0, last = 0;
    *steps = NULL;
    for (size_t at = LEAST_RUN; at + LEAST_RUN <= count; at++) {
        size_t from = at > last + WINDOW ? at - WINDOW : last, to = at + WINDOW < count ? at + WINDOW : count;
        if (at < last + LEAST_RUN || contrast(values, from, at, to) < 15) continue;
        for (size_t next = at + 1; next + LEAST_RUN <= to; next++)
            if (contrast(values, from, next, to) > contrast(values, from, at, to)) at = next;
        *ARENA_PUSH(arena, *steps, found) =
            (struct level_step){at, median_near(values, from, at), median_near(values, at, to)};
        last = at;
    }
    return found;
}

bool detect_provisional(struct level_step *step, const double *values, size_t count, size_t settled) {
    for (size_t tail = LEAST_RUN - 1; tail > 0; tail--) {
        if (count < settled + LEAST_RUN + tail) continue;
        size_t at = count - tail, from = at > settled + WINDOW ? at - WINDOW : settled, beyond = 0;
        double before = median_near(values, from, at), after = median_near(values, at, count);
        double reach = fmax(7 * stats_mad(values + from, at - from), 0.005 * fabs(before));
        for (size_t i = at; i < count; i++) beyond += copysign(1, after - before) * (values[i] - before) > reach;
        if (beyond < tail) continue;
        *step = (struct level_step){at, before, after};
        return true;
    }
    return false;
}
