/* Viterbi's algorithm over states of (level, scale) with Cauchy noise, whose heavy tails make a spike cheap.
 * A state that trails the best by more than the penalty could be entered afresh for less, so it is dropped, and only a
 * few are ever alive. Costs are inverse likelihoods, which multiply: no logarithm is taken for a point. */
#include "results/detect/series.h"

#include <math.h>

enum { SCALES = 3, MOST_STATES = 128 };

struct state {
    double level, scale;
    double cost;  /* of the best path that ends in this state, over that of the best of all */
    size_t start; /* where that path entered it */
};

struct beam {
    struct state states[MOST_STATES];
    size_t count;
    size_t best;
};

static double point_cost(const struct state *state, double point) {
    double distance = point - state->level;
    return state->scale + distance * distance / state->scale;
}

static void extend(struct beam *beam, double point) {
    beam->best = 0;
    for (size_t i = 0; i < beam->count; i++) {
        beam->states[i].cost *= point_cost(&beam->states[i], point);
        if (beam->states[i].cost < beam->states[beam->best].cost) beam->best = i;
    }
}

/* Levels lie on a grid of half the scale. A point opens the one nearest to it. */
static void open_state(struct beam *beam, double point, size_t index, double scale, double toll) {
    if (beam->count == MOST_STATES || (beam->count && scale >= beam->states[beam->best].cost)) return;
    struct state state = {.level = rint(2 * point / scale) * scale / 2, .scale = scale, .start = index};
    for (size_t i = 0; i < beam->count; i++)
        if (beam->states[i].level == state.level && beam->states[i].scale == scale) return;
    state.cost = toll * point_cost(&state, point);
    beam->states[beam->count] = state;
    if (state.cost < beam->states[beam->best].cost) beam->best = beam->count;
    beam->count++;
}

static void drop_trailing(struct beam *beam, double toll) {
    double unit = 1 / beam->states[beam->best].cost;
    size_t kept = 0;
    for (size_t i = 0; i < beam->count; i++) {
        beam->states[i].cost *= unit;
        if (beam->states[i].cost < toll) beam->states[kept++] = beam->states[i];
    }
    beam->count = kept;
}

struct cuts cheapest_cuts(struct arena *arena, const struct scaled_series *series, double penalty) {
    size_t *starts = arena_alloc(arena, series->count, sizeof *starts);
    double toll = exp(penalty), noise = fmax(series_noise(series, 0, series->count), LEAST_NOISE);
    struct beam beam = {0};
    for (size_t i = 0; i < series->count; i++) {
        extend(&beam, series->points[i]);
        for (int k = 0; k < SCALES; k++) open_state(&beam, series->points[i], i, noise * (1 << k), toll);
        starts[i] = beam.states[beam.best].start;
        drop_trailing(&beam, toll);
    }
    struct cuts cuts = {0};
    for (size_t end = series->count; end; end = starts[end - 1]) cuts.count++;
    cuts.at = arena_alloc(arena, cuts.count + 1, sizeof *cuts.at);
    for (size_t end = series->count, i = cuts.count; end; end = starts[end - 1]) cuts.at[i--] = end;
    return cuts;
}
