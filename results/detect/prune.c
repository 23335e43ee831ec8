#include "results/detect/series.h"

#include <math.h>

/* A series has room for one more point of a blip in every so many, up to the longest. */
static const double POINTS_PER_BLIP_POINT = 350;

struct cut {
    size_t at;
    size_t previous, next; /* among the cuts that remain; the two ends of the series are their own neighbours */
    double strength;       /* 1 or more for a step */
};

struct pruning {
    const struct scaled_series *series;
    const struct detect_thresholds *thresholds;
    double inflation;
    struct cut *cuts;
    size_t count;    /* with both ends */
    size_t *weakest; /* a tournament: cut i is at count + i, and the weaker of 2k and 2k + 1 is at k */
};

static double length_of(struct level level) {
    return (double)(level.to - level.from);
}

static double entropy(double part, double whole) {
    return part > 0 && part < whole ? part * log(whole / part) + (whole - part) * log(whole / (whole - part)) : 0;
}

static double count_above(const struct scaled_series *series, struct level level, double line) {
    size_t count = 0;
    for (size_t i = level.from; i < level.to; i++) count += series->points[i] > line;
    return (double)count;
}

/* The G test of whether the side of the cut tells the side of the line midway between the levels. It is low for a run
 * of values such as the series often has anyway, as when a benchmark has two modes. */
static double separation(const struct scaled_series *series, struct level left, struct level right) {
    double line = (left.middle + right.middle) / 2;
    double before = count_above(series, left, line), after = count_above(series, right, line);
    return entropy(before + after, length_of(left) + length_of(right)) - entropy(before, length_of(left)) -
           entropy(after, length_of(right));
}

/* A spread beyond what the differences of neighbours can add up to is drift, not noise. */
static double variance_of(const struct scaled_series *series, struct level level) {
    double noise = series_noise(series, level.from, level.to);
    return fmin(level.spread * level.spread, noise * noise / (1 - MOST_CORRELATION));
}

/* Of the difference of the levels, with their variances pooled. */
static double standard_error(const struct pruning *pruning, struct level left, struct level right) {
    return sqrt(pruning->inflation * (variance_of(pruning->series, left) / length_of(right) +
                                      variance_of(pruning->series, right) / length_of(left)));
}

/* Under 1 if `level` is short and the series then returns most of the way, so that the points `beyond` it are like
 * those of `other`. The longer a series, the longer the bursts of bad luck in it. */
static double lasting(const struct pruning *pruning, struct level level, struct level other, struct level beyond) {
    const struct scaled_series *series = pruning->series;
    double longest = fmin(pruning->thresholds->longest_blip, (double)series->count / POINTS_PER_BLIP_POINT);
    if (beyond.from == beyond.to || length_of(level) >= longest) return INFINITY;
    double middle = series_median(series, series->points + beyond.from, beyond.to - beyond.from);
    return fabs(middle - other.middle) < fabs(level.middle - other.middle) / 2 ? length_of(level) / longest : INFINITY;
}

/* The least margin by which the cut passes a test. */
static double strength(const struct pruning *pruning, const struct cut *cut) {
    const struct scaled_series *series = pruning->series;
    const struct detect_thresholds *least = pruning->thresholds;
    const struct cut *previous = &pruning->cuts[cut->previous], *next = &pruning->cuts[cut->next];
    struct level left = series_level(series, reach_back(previous->at, cut->at), cut->at);
    struct level right = series_level(series, cut->at, reach_on(cut->at, next->at));
    double step = fabs(right.middle - left.middle), shorter = fmin(length_of(left), length_of(right));
    /* These go first, so that a few stray points join the level that they are nearer to. */
    if (shorter < LEAST_RUN) return -1 / (1 + step * shorter);
    if (step == 0) return 0;
    struct level earlier = {.from = reach_back(pruning->cuts[previous->previous].at, previous->at), .to = previous->at};
    struct level later = {.from = next->at, .to = reach_on(next->at, pruning->cuts[next->next].at)};
    double margin = step / fmax(least->least_step, least->least_errors * standard_error(pruning, left, right));
    margin = fmin(margin, separation(series, left, right) / (least->separation * log((double)series->count)));
    return fmin(margin, fmin(lasting(pruning, left, right, earlier), lasting(pruning, right, left, later)));
}

static void play(struct pruning *pruning, size_t match) {
    size_t a = pruning->weakest[2 * match], b = pruning->weakest[2 * match + 1];
    pruning->weakest[match] = pruning->cuts[b].strength < pruning->cuts[a].strength ? b : a;
}

static void set_strength(struct pruning *pruning, size_t index, double value) {
    pruning->cuts[index].strength = value;
    for (size_t match = (pruning->count + index) / 2; match; match /= 2) play(pruning, match);
}

static void judge(struct pruning *pruning, size_t index) {
    if (index && index + 1 < pruning->count) set_strength(pruning, index, strength(pruning, &pruning->cuts[index]));
}

static void remove_cut(struct pruning *pruning, size_t index) {
    struct cut *cuts = pruning->cuts;
    size_t previous = cuts[index].previous, next = cuts[index].next;
    cuts[previous].next = next;
    cuts[next].previous = previous;
    set_strength(pruning, index, INFINITY);
    judge(pruning, cuts[previous].previous);
    judge(pruning, previous);
    judge(pruning, next);
    judge(pruning, cuts[next].next);
}

void prune_cuts(struct cuts *cuts, const struct scaled_series *series, const struct detect_thresholds *thresholds,
                double inflation) {
    SCRATCH_ARENA(arena);
    size_t last = cuts->count, count = last + 1;
    struct pruning pruning = {series,    thresholds,
                              inflation, arena_alloc(&arena, count, sizeof(struct cut)),
                              count,     arena_alloc(&arena, 2 * count, sizeof(size_t))};
    for (size_t i = 0; i < count; i++) {
        pruning.cuts[i] = (struct cut){cuts->at[i], i ? i - 1 : 0, i < last ? i + 1 : last, INFINITY};
        pruning.weakest[count + i] = i;
    }
    for (size_t i = 1; i < last; i++) judge(&pruning, i);
    while (pruning.cuts[pruning.weakest[1]].strength < 1) remove_cut(&pruning, pruning.weakest[1]);
    cuts->count = 0;
    for (size_t i = 0; i != last; i = pruning.cuts[i].next) cuts->at[cuts->count++] = pruning.cuts[i].at;
    cuts->at[cuts->count] = series->count;
}
