#include "results/detect/series.h"

#include <math.h>

enum { LONGEST_TAIL = 16, HISTORY = 100 };

/* How far one point must lie from the level. Several need less, down to half of it. */
static const double LEAST_DEVIATIONS = 5;
/* How often a run of values like the tail may come by chance, going by how often the level has strayed as far. */
static const double MOST_CHANCE = 0.001;

/* How far the point of the tail that is nearest to the level lies from it: 0 unless all are on one side. */
static double tail_distance(const struct scaled_series *series, struct level level) {
    double least = INFINITY, most = -INFINITY;
    for (size_t i = level.to; i < series->count; i++) {
        least = fmin(least, series->points[i] - level.middle);
        most = fmax(most, series->points[i] - level.middle);
    }
    return least > 0 ? least : fmin(most, 0);
}

static bool tail_stands_out(const struct scaled_series *series, size_t at) {
    struct level level = series_level(series, 0, at);
    double distance = tail_distance(series, level), tail = (double)(series->count - at), strays = 0;
    /* The spread of a few points is itself uncertain. */
    double noise = level.spread * (1 + 10 / (double)at);
    if (fabs(distance) < fmax(detect_defaults.least_step, LEAST_DEVIATIONS * noise / sqrt(fmin(tail, 4)))) return false;
    for (size_t i = 0; i < at; i++) strays += (series->points[i] - level.middle) / distance > 0.75;
    return pow(strays / (double)at, tail) <= MOST_CHANCE;
}

bool detect_provisional(struct level_step *step, const double *values, size_t count, size_t settled) {
    if (count <= settled + LEAST_RUN) return false;
    SCRATCH_ARENA(arena);
    size_t from = count - settled > HISTORY ? count - HISTORY : settled, length = count - from;
    struct scaled_series series = series_from(&arena, values + from, length);
    size_t at = length > LEAST_RUN + LONGEST_TAIL ? length - LONGEST_TAIL : LEAST_RUN;
    while (at < length && !tail_stands_out(&series, at)) at++;
    if (at >= length) return false;
    step->index = from + at;
    step->before = series_median(&series, values + from, at);
    step->after = series_median(&series, values + from + at, length - at);
    return true;
}
