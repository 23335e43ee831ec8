#include "harness/measure/places.h"

#include <math.h>

struct place_table places_new(struct arena *arena, size_t count) {
    struct place_table places = {arena, arena_alloc(arena, count, sizeof *places.entrants), .count = count};
    places.verdicts = arena_alloc(arena, count * count, sizeof(struct comparison *));
    places.reaches = arena_alloc(arena, count * count, sizeof *places.reaches);
    places.order = arena_alloc(arena, count, sizeof *places.order);
    for (size_t i = 0; i < count; i++) places.entrants[i].estimate = INFINITY;
    return places;
}

void places_set_verdict(struct place_table *places, size_t head, size_t base, const struct comparison *comparison) {
    struct comparison *both = arena_alloc(places->arena, 2, sizeof *both);
    both[0] = both[1] = (struct comparison){comparison->verdict,
                                            comparison->ratio,
                                            comparison->low,
                                            comparison->high,
                                            .seconds_needed = comparison->seconds_needed,
                                            .usual_ratio = comparison->usual_ratio,
                                            .same_code = comparison->same_code};
    both[1].ratio = 1 / comparison->ratio;
    both[1].usual_ratio = comparison->usual_ratio > 0 ? 1 / comparison->usual_ratio : 0;
    both[1].low = 1 / comparison->high;
    both[1].high = 1 / comparison->low;
    if (verdict_is_change(comparison->verdict))
        both[1].verdict = comparison->verdict == VERDICT_SLOWER ? VERDICT_FASTER : VERDICT_SLOWER;
    places->verdicts[head * places->count + base] = &both[0];
    places->verdicts[base * places->count + head] = &both[1];
}

const struct comparison *places_verdict(const struct place_table *places, size_t head, size_t base) {
    return places->verdicts[head * places->count + base];
}

static bool reaches(const struct place_table *places, size_t from, size_t to) {
    return places->reaches[from * places->count + to];
}

bool places_are_linked(const struct place_table *places, size_t one, size_t other) {
    return reaches(places, one, other) || reaches(places, other, one);
}

/* Verdicts that go round in a circle prove nothing about the variants on it. */
static bool is_slower(const struct place_table *places, size_t one, size_t other) {
    return reaches(places, one, other) && !reaches(places, other, one);
}

/* Warshall's algorithm. */
static void find_chains(struct place_table *places) {
    size_t count = places->count;
    for (size_t i = 0; i < count * count; i++)
        places->reaches[i] = places->verdicts[i] && places->verdicts[i]->verdict == VERDICT_SLOWER &&
                             !places->entrants[i / count].is_out && !places->entrants[i % count].is_out;
    for (size_t via = 0; via < count; via++)
        for (bool *row = places->reaches; row < places->reaches + count * count; row += count)
            for (size_t to = 0, end = row[via] ? count : 0; to < end; to++) row[to] |= reaches(places, via, to);
}

static double log_ratio(const struct place_table *places, size_t variant, size_t best) {
    const struct comparison *verdict = places_verdict(places, variant, best);
    if (variant == best) return 0;
    return verdict ? log(verdict->ratio) : places->entrants[variant].estimate - places->entrants[best].estimate;
}

/* Sorts the order from `first` on by the ratio over `best`, but never puts a variant before one that is proven faster.
 */
static void sort_from(struct place_table *places, size_t first, size_t best) {
    SCRATCH_ARENA(arena);
    size_t *order = places->order, *faster = arena_alloc(&arena, places->count, sizeof *faster);
    for (size_t i = first; i < places->ranked; i++)
        for (size_t j = first; j < places->ranked; j++) faster[order[i]] += is_slower(places, order[i], order[j]);
    for (size_t at = first; at < places->ranked; at++) {
        size_t next = at;
        for (size_t i = at + 1; i < places->ranked; i++)
            if (!faster[order[i]] &&
                (faster[order[next]] || log_ratio(places, order[i], best) < log_ratio(places, order[next], best)))
                next = i;
        size_t chosen = order[next];
        memmove(order + at + 1, order + at, (next - at) * sizeof *order);
        order[at] = chosen;
        for (size_t i = at + 1; i < places->ranked; i++) faster[order[i]] -= is_slower(places, order[i], chosen);
    }
}

void places_update(struct place_table *places) {
    size_t best = places->order[0];
    find_chains(places);
    places->ranked = 0;
    for (size_t i = 0; i < places->count; i++)
        if (!places->entrants[i].is_out) places->order[places->ranked++] = i;
    sort_from(places, 0, best);
    if (places->order[0] != best) sort_from(places, 1, places->order[0]);
}

/* Where the place that starts at `first` in the order ends: at a variant that is proven slower than one of its members.
 */
static size_t place_end(const struct place_table *places, size_t first) {
    for (size_t end = first + 1; end < places->ranked; end++)
        for (size_t i = first; i < end; i++)
            if (is_slower(places, places->order[end], places->order[i])) return end;
    return places->ranked;
}

/* A tie is only as strong as the weakest verdict against another member of the place. */
static void judge_tie(struct rank *rank, const struct place_table *places, size_t variant, size_t other) {
    const struct comparison *verdict = places_verdict(places, variant, other);
    bool is_same = verdict && verdict->verdict == VERDICT_SAME;
    enum tie tie = !is_same ? TIE_UNDECIDED : verdict->same_code ? TIE_SAME_CODE : TIE_SAME;
    if (tie > rank->tie) rank->tie = tie;
    if (verdict) rank->seconds_needed = fmax(rank->seconds_needed, verdict->seconds_needed);
}

/* The place runs from `first` to `end` in the order, and the one before it from `above`. */
static struct placing place_one(const struct place_table *places, size_t variant, size_t above, size_t first,
                                size_t end) {
    const struct comparison *over_best = places_verdict(places, variant, places->order[0]);
    struct placing placing = {{.place = first + 1, .ratio = 1, .low = 1, .high = 1}, variant};
    if (over_best) {
        placing.rank.ratio = over_best->ratio;
        placing.rank.low = over_best->low;
        placing.rank.high = over_best->high;
    }
    for (size_t i = above; i < first; i++)
        if (!is_slower(places, variant, places->order[i])) placing.close_to = places->order[i];
    for (size_t i = first; i < end; i++)
        if (places->order[i] != variant) judge_tie(&placing.rank, places, variant, places->order[i]);
    return placing;
}

struct placing *places_assign(struct arena *arena, const struct place_table *places) {
    struct placing *placings = arena_alloc(arena, places->count, sizeof *placings);
    for (size_t above = 0, first = 0, end = 0; first < places->ranked; above = first, first = end) {
        end = place_end(places, first);
        for (size_t i = first; i < end; i++)
            placings[places->order[i]] = place_one(places, places->order[i], above, first, end);
    }
    return placings;
}
