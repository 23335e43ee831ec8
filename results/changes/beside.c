/* The step of an unpaired edit that lies close to a change of the layout. */
#include "results/changes/steps.h"

#include "base/stats.h"

#include <math.h>

/* Such a step may rest on one point, so it needs this many deviations, and this size. */
static const double CLEAR_OF_NOISE = 5, LEAST_BESIDE = 0.01;

/* Whether the code may have changed at that point, and neither its own pair nor the one at `moved` has judged that. */
static bool is_unjudged_edit(const struct metric_series *series, size_t at, size_t moved) {
    const struct packed_pair *later = at < moved ? pair_at(series, moved) : NULL;
    bool is_covered = later != NULL;
    for (size_t i = at; later && i < moved; i++) is_covered &= series->entries[i]->place->tag != later->base;
    if (is_covered || pair_decides(pair_at(series, at))) return false;
    enum code_relation code = code_at(series, at);
    return code == CODE_CHANGED || code == CODE_UNKNOWN;
}

/* The levels on both sides of a point, as far as the nearest of `moved` and the ends of the room. */
static struct level_step levels_at(const struct metric_series *series, size_t at, size_t moved, struct span room) {
    size_t from = moved < at && moved > room.from ? moved : room.from;
    size_t to = moved > at && moved < room.to ? moved : room.to;
    if (from + NEARBY < at) from = at - NEARBY;
    if (to > at + NEARBY) to = at + NEARBY;
    return (struct level_step){at, stats_median(series->values + from, at - from),
                               stats_median(series->values + at, to - at)};
}

bool find_step_beside(const struct metric_series *series, struct level_step *beside, size_t index, size_t moved,
                      struct span room) {
    size_t first = room.from ? (room.from + index) / 2 + 1 : 1;
    size_t last = room.to < series->count ? (index + room.to) / 2 : room.to - 1;
    double least = CLEAR_OF_NOISE * noise_of(series->values, series->count), largest = 0;
    for (size_t at = first + DOUBT < index ? index - DOUBT : first; at <= last && at <= index + DOUBT; at++) {
        if (at == moved || !is_unjudged_edit(series, at, moved)) continue;
        struct level_step step = levels_at(series, at, moved, room);
        double jump = fabs(series->values[at] - series->values[at - 1]);
        if (jump <= largest || fabs(step.after - step.before) <= fmax(least, LEAST_BESIDE * fabs(step.before)))
            continue;
        *beside = step;
        largest = jump;
    }
    return largest > 0;
}
