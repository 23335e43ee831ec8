#include "harness/measure/ranking.h"

#include "harness/measure/driver.h"
#include "results/verdict/roles.h"
#include "results/verdict/verdict.h"

#include <math.h>

/* A comparison says `slower` as soon as the head's usual calls are slower, but `faster` only once the means agree. Here
 * neither variant is the suspect, so each is the head of one evidence. */
enum { LATER_AS_HEAD, EARLIER_AS_HEAD, DIRECTIONS };

/* The evidence is freed with the verdict, so that only open pairs take memory. */
struct variant_pair {
    struct arena arena;
    struct evidence *evidence[DIRECTIONS]; /* NULL before the pair is open, and after */
    double seconds;                        /* the two variants' share of their trials */
};

struct ranking {
    struct ranking_rules rules;
    struct place_table places;
    struct variant_pair *pairs; /* count by count */
    size_t *trials;             /* of each variant */
    size_t *codes;              /* of each variant: equal for the same code */
    struct heat heat;
    bool is_screening;            /* the heat takes one trial, only to sort the variants roughly */
    double seconds, heat_seconds; /* that are left, for the group and for this heat */
};

static void free_pairs(void *context) {
    struct ranking *ranking = context;
    for (size_t i = 0; i < ranking->places.count * ranking->places.count; i++) arena_free(&ranking->pairs[i].arena);
}

struct ranking *ranking_new(struct arena *arena, size_t count, struct ranking_rules rules) {
    struct ranking *ranking = arena_alloc(arena, 1, sizeof *ranking);
    ranking->rules = rules;
    ranking->places = places_new(arena, count);
    ranking->pairs = arena_alloc(arena, count * count, sizeof *ranking->pairs);
    ranking->trials = arena_alloc(arena, count, sizeof *ranking->trials);
    ranking->codes = arena_alloc(arena, count, sizeof *ranking->codes);
    for (size_t i = 0; i < count; i++) ranking->codes[i] = i;
    return arena_own(arena, ranking, free_pairs);
}

void ranking_set_same_code(struct ranking *ranking, size_t one, size_t other) {
    struct comparison comparison = comparison_of_same_code(ranking->rules.threshold);
    places_set_verdict(&ranking->places, one, other, &comparison);
    ranking->codes[one] = ranking->codes[other];
}

const struct heat *ranking_heat(const struct ranking *ranking) {
    return &ranking->heat;
}

const struct place_table *ranking_places(const struct ranking *ranking) {
    return &ranking->places;
}

static bool are_neighbours(const struct place_table *places, size_t one, size_t other) {
    size_t at = 0;
    while (places->order[at] != one && places->order[at] != other) at++;
    return places->order[at + 1] == one || places->order[at + 1] == other;
}

/* Every variant needs its ratio over the best. Any other two need a verdict unless a chain orders them. */
static bool needs_verdict(const struct ranking *ranking, size_t one, size_t other) {
    const struct place_table *places = &ranking->places;
    if (one == other || places_verdict(places, one, other)) return false;
    if (one == places->order[0] || other == places->order[0]) return true;
    return !places_are_linked(places, one, other) && (ranking->seconds > 0 || are_neighbours(places, one, other));
}

static bool must_run(const struct ranking *ranking, size_t variant, const size_t *others, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (needs_verdict(ranking, variant, others[i])) return true;
    return ranking->trials[variant] < LEAST_PROCESSES;
}

static void drop_settled(struct ranking *ranking) {
    struct heat before = ranking->heat, *heat = &ranking->heat;
    heat->count = 0;
    for (size_t i = 0; i < before.count; i++)
        if (must_run(ranking, before.variants[i], before.variants, before.count))
            heat->variants[heat->count++] = before.variants[i];
}

void ranking_remove(struct ranking *ranking, size_t variant) {
    struct heat before = ranking->heat, *heat = &ranking->heat;
    ranking->places.entrants[variant].is_out = true;
    heat->count = 0;
    for (size_t i = 0; i < before.count; i++)
        if (before.variants[i] != variant) heat->variants[heat->count++] = before.variants[i];
    places_update(&ranking->places);
    drop_settled(ranking);
}

/* Adds both variants to the heat if there is room for both. It stays sorted, so each pair has one head. */
static void enter(struct ranking *ranking, size_t one, size_t other) {
    struct heat *heat = &ranking->heat;
    bool has_one = false, has_other = one == other;
    for (size_t i = 0; i < heat->count; i++) {
        has_one |= heat->variants[i] == one;
        has_other |= heat->variants[i] == other;
    }
    if (heat->count + !has_one + !has_other > ranking->rules.width) return;
    for (size_t i = 0, both[] = {one, other}; i < 2; i++) {
        if (i ? has_other : has_one) continue;
        size_t at = heat->count++;
        for (; at && heat->variants[at - 1] > both[i]; at--) heat->variants[at] = heat->variants[at - 1];
        heat->variants[at] = both[i];
    }
}

/* Neighbours come first, since their verdicts make the chains that spare the others. */
static void enter_open_pairs(struct ranking *ranking) {
    const size_t *order = ranking->places.order, ranked = ranking->places.ranked;
    for (size_t distance = 1; distance < ranked; distance++)
        for (size_t i = 0; i + distance < ranked; i++)
            if (needs_verdict(ranking, order[i], order[i + distance])) enter(ranking, order[i], order[i + distance]);
}

bool ranking_next_heat(struct ranking *ranking, double seconds_left) {
    struct place_table *places = &ranking->places;
    size_t waiting = 0, unmeasured = 0;
    places_update(places);
    ranking->seconds = seconds_left;
    ranking->heat.count = 0;
    for (size_t i = 0; i < places->ranked; i++) {
        waiting += must_run(ranking, places->order[i], places->order, places->ranked);
        unmeasured += !ranking->trials[places->order[i]];
    }
    if (!waiting) return false;
    ranking->is_screening = unmeasured && places->ranked > ranking->rules.width;
    /* The best is common to all heats, unless a heat would then have no room for two others. */
    if (ranking->is_screening || ranking->rules.width > 2) enter(ranking, places->order[0], places->order[0]);
    if (!ranking->is_screening) enter_open_pairs(ranking);
    for (const size_t *variant = places->order; variant < places->order + places->ranked; variant++)
        if (ranking->trials[*variant] < (ranking->is_screening ? 1 : LEAST_PROCESSES))
            enter(ranking, *variant, *variant);
    if (!ranking->is_screening) drop_settled(ranking);
    ranking->heat_seconds = seconds_left * fmin(1, (double)ranking->heat.count / (double)waiting);
    return true;
}

/* Of two sides of the heat. NULL if they gather no evidence. */
static struct variant_pair *open_pair(struct ranking *ranking, size_t head, size_t base) {
    size_t count = ranking->places.count, later = ranking->heat.variants[head], earlier = ranking->heat.variants[base];
    struct variant_pair *pair = &ranking->pairs[later * count + earlier];
    /* Any two might be separated falsely, so all pairs of the group are one family. */
    struct standard standard = {ranking->rules.threshold, count * (count - 1) / 2, .only_order = true};
    if (places_verdict(&ranking->places, later, earlier)) return NULL;
    if (*pair->evidence) return pair;
    if (!needs_verdict(ranking, later, earlier)) return NULL;
    for (size_t i = 0; i < DIRECTIONS; i++) pair->evidence[i] = evidence_new(&pair->arena, standard);
    return pair;
}

void ranking_plan(struct ranking *ranking, struct trial *trial) {
    for (size_t head = 1; head < trial->count; head++)
        for (size_t base = 0; base < head; base++) {
            const struct variant_pair *pair = open_pair(ranking, head, base);
            for (size_t i = 0; pair && i < DIRECTIONS; i++) evidence_plan(pair->evidence[i], trial);
        }
}

/* How many sides report the metric that this one does; none if its value has no ratio. */
static size_t count_alike(const struct trial *trial, size_t side) {
    const struct metric *own = deciding_metric(&trial->samples[side].result);
    size_t count = 0;
    for (size_t i = 0; own->value > 0 && i < trial->count; i++) {
        const struct metric *other = deciding_metric(&trial->samples[i].result);
        count += text_equal(other->def.name, own->def.name) && text_equal(other->def.unit, own->def.unit);
    }
    return count;
}

/* The side that differs from most others fails. The error speaks of the base, so it is asked for again if need be. */
static bool blame_odd_side(struct evidence *evidence, struct trial *trial, size_t head, size_t base,
                           struct error *err) {
    trial->current = count_alike(trial, base) < count_alike(trial, head) ? base : head;
    if (trial->current == head) evidence_add(evidence, trial, base, trial->current, false, err);
    return fail_context(err, "beside the other variants");
}

/* It holds for all variants of the same code, so that they cannot get different places. */
static void set_verdict(struct ranking *ranking, size_t head, size_t base, const struct comparison *verdict) {
    const size_t *codes = ranking->codes, count = ranking->places.count;
    for (size_t one = 0; one < count; one++)
        for (size_t other = 0; codes[one] == codes[head] && other < count; other++)
            if (codes[other] == codes[base]) places_set_verdict(&ranking->places, one, other, verdict);
}

double ranking_pair_share(const struct trial *trial) {
    return trial->seconds * fmin(1, 2 / (double)trial->count);
}

/* DIRECTIONS while the pair is open. A `slower` that rests on the usual calls alone waits for the other direction. */
static size_t deciding_direction(const struct variant_pair *pair) {
    size_t finished = 0;
    for (size_t i = 0; i < DIRECTIONS; i++) {
        const struct comparison *verdict = evidence_verdict(pair->evidence[i]);
        if (verdict && (verdict->verdict != VERDICT_SLOWER || verdict->usual_ratio > 0)) return i;
        finished += verdict != NULL;
    }
    return finished == DIRECTIONS ? LATER_AS_HEAD : DIRECTIONS;
}

static bool add_pair(struct ranking *ranking, struct trial *trial, size_t head, size_t base, bool *has_verdict,
                     struct error *err) {
    struct variant_pair *pair = open_pair(ranking, head, base);
    double share = ranking_pair_share(trial);
    if (!pair) return true;
    pair->seconds += share;
    bool out_of_time = pair->seconds + 1.5 * share > ranking->rules.seconds ||
                       1.5 * trial->seconds > ranking->heat_seconds ||
                       evidence_is_futile(*pair->evidence, pair->seconds / ranking->rules.seconds);
    const size_t sides[DIRECTIONS] = {head, base};
    for (size_t i = 0; i < DIRECTIONS; i++)
        if (!evidence_verdict(pair->evidence[i]) &&
            !evidence_add(pair->evidence[i], trial, sides[i], sides[!i], out_of_time, err))
            return blame_odd_side(pair->evidence[i], trial, sides[i], sides[!i], err);
    size_t deciding = deciding_direction(pair);
    if (deciding == DIRECTIONS) return true;
    struct comparison verdict = *evidence_verdict(pair->evidence[deciding]);
    if (verdict.seconds > 0) verdict.seconds_needed *= pair->seconds / verdict.seconds;
    set_verdict(ranking, ranking->heat.variants[sides[deciding]], ranking->heat.variants[sides[!deciding]], &verdict);
    arena_free(&pair->arena);
    *pair = (struct variant_pair){0};
    *has_verdict = true;
    return true;
}

static double log_cost(const struct sample *sample) {
    const struct metric *metric = deciding_metric(&sample->result);
    return log(metric->value) * (metric->def.higher_is_better ? -1 : 1);
}

/* The variants that ran before tell how fast the machine was in this trial. */
static void update_estimates(struct ranking *ranking, const struct trial *trial) {
    const size_t *variants = ranking->heat.variants;
    struct entrant *entrants = ranking->places.entrants;
    double drift = 0, known = 0;
    /* A sliced trial may have no whole call to give a time. */
    if (!deciding_metric(&trial->samples->result)) return;
    for (size_t i = 0; i < trial->count; i++)
        if (ranking->trials[variants[i]])
            drift += (log_cost(&trial->samples[i]) - entrants[variants[i]].estimate - drift) / ++known;
    for (size_t i = 0; i < trial->count; i++) {
        double cost = log_cost(&trial->samples[i]) - drift, *estimate = &entrants[variants[i]].estimate;
        size_t trials = ++ranking->trials[variants[i]];
        *estimate = trials == 1 ? cost : *estimate + (cost - *estimate) / (double)trials;
    }
}

bool ranking_add(struct ranking *ranking, struct trial *trial, struct error *err) {
    bool has_verdict = false;
    ranking->seconds -= trial->seconds;
    ranking->heat_seconds -= trial->seconds;
    for (size_t head = 1; head < trial->count; head++)
        for (size_t base = 0; base < head; base++)
            if (!add_pair(ranking, trial, head, base, &has_verdict, err)) return false;
    update_estimates(ranking, trial);
    if (has_verdict) places_update(&ranking->places);
    if (ranking->is_screening) ranking->heat.count = 0;
    drop_settled(ranking);
    return true;
}
