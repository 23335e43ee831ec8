#include "results/detect/detect.h"

#include "results/detect/series.h"

#include <math.h>

const struct detect_thresholds detect_defaults = {
    .penalty = 2, .least_step = 0.005, .least_errors = 6, .separation = 1.5, .longest_blip = 25};

static double point_cost(struct level level, double point) {
    double scale = fmax(level.spread, LEAST_NOISE), distance = point - level.middle;
    return scale + distance * distance / scale;
}

/* The median of the places where the step may be, weighed by their likelihood. It misses by less than the likeliest. */
static size_t place_cut(const struct scaled_series *series, size_t from, size_t at, size_t to, size_t least_run) {
    struct level left = series_level(series, reach_back(from, at), at),
                 right = series_level(series, at, reach_on(at, to));
    size_t first = left.from + least_run, places = right.to - least_run - first + 1, place = 0;
    double *weights = series->scratch, running = 0, most = 0, total = 0;
    for (size_t i = 0; i < places; i++) {
        weights[i] = running;
        most = fmax(most, running);
        running += log(point_cost(right, series->points[first + i]) / point_cost(left, series->points[first + i]));
    }
    for (size_t i = 0; i < places; i++) {
        total += exp(weights[i] - most);
        weights[i] = total;
    }
    while (weights[place] < total / 2) place++;
    return first + place;
}

static void place_cuts(struct cuts cuts, const struct scaled_series *series, size_t least_run) {
    for (size_t i = 1; i < cuts.count; i++)
        cuts.at[i] = place_cut(series, cuts.at[i - 1], cuts.at[i], cuts.at[i + 1], least_run);
}

/* (1 + r) / (1 - r), where r is how closely each point's distance from its level follows that of the one before. */
static double variance_inflation(struct cuts cuts, const struct scaled_series *series) {
    double products = 0, squares = 0;
    for (size_t i = 0; i < cuts.count; i++) {
        struct level level = series_level(series, cuts.at[i], cuts.at[i + 1]);
        double scale = fmax(level.spread, LEAST_NOISE), previous = 0;
        for (size_t k = level.from; k < level.to; k++) {
            double residual = fmax(-2, fmin(2, (series->points[k] - level.middle) / scale));
            products += residual * previous;
            squares += residual * residual;
            previous = residual;
        }
    }
    double correlation = products > 0 ? fmin(products / squares, MOST_CORRELATION) : 0;
    return (1 + correlation) / (1 - correlation);
}

static struct cuts find_cuts(struct arena *arena, const struct scaled_series *series,
                             const struct detect_thresholds *thresholds) {
    struct cuts cuts = cheapest_cuts(arena, series, thresholds->penalty * log((double)series->count));
    place_cuts(cuts, series, 1);
    prune_cuts(&cuts, series, thresholds, 1);
    /* False cuts hide some of the correlation, so it is measured again once they are gone. */
    for (int round = 0; round < 2 && cuts.count > 1; round++) {
        double inflation = variance_inflation(cuts, series);
        place_cuts(cuts, series, 1);
        prune_cuts(&cuts, series, thresholds, inflation);
    }
    place_cuts(cuts, series, LEAST_RUN);
    return cuts;
}

size_t detect_steps_with(struct arena *arena, struct level_step **steps, const double *values, size_t count,
                         const struct detect_thresholds *thresholds) {
    *steps = NULL;
    if (count / 2 < LEAST_RUN) return 0;
    SCRATCH_ARENA(scratch);
    struct scaled_series series = series_from(&scratch, values, count);
    struct cuts cuts = find_cuts(&scratch, &series, thresholds);
    size_t found = 0;
    for (size_t i = 1; i < cuts.count; i++) {
        size_t at = cuts.at[i], from = reach_back(cuts.at[i - 1], at), to = reach_on(at, cuts.at[i + 1]);
        double before = series_median(&series, values + from, at - from);
        double after = series_median(&series, values + at, to - at);
        *ARENA_PUSH(arena, *steps, found) = (struct level_step){at, before, after};
    }
    return found;
}

size_t detect_steps(struct arena *arena, struct level_step **steps, const double *values, size_t count) {
    return detect_steps_with(arena, steps, values, count, &detect_defaults);
}
