#include "harness/measure/rounds.h"

#include "base/ranks.h"
#include "base/stats.h"

#include <math.h>

/* Batches that lie closer together than this, as logarithms, tell no more by lying closer still. */
static const double FINEST_SPREAD = 1e-3;
/* Few batches may lie close together by luck. This, over the square of their number, is added to their spread. */
static const double LUCKY_SPREAD = 0.3;
/* A pair's noise falls with the density of its batches. On measured pairs this power of it weighs them best. */
static const double DENSITY_POWER = 1.5;

enum { WINDOW_ROUNDS = 6 };

struct shift {
    double log_ratio, weight;
};

struct batches {
    double values[MOST_ROUNDS * MOST_TURN_BATCHES];
    size_t count;
};

size_t rounds_undisturbed(const struct rounds *rounds) {
    size_t count = 0;
    for (size_t i = 0; i < rounds->count; i++) count += !rounds->items[i].preempted && !rounds->items[i].sliced;
    return count;
}

bool rounds_waited(const struct rounds *rounds) {
    for (size_t i = 0; i < rounds->count; i++)
        if (rounds->items[i].waited) return true;
    return false;
}

double rounds_seconds(const struct rounds *rounds, size_t side) {
    struct batches batches;
    bool all = rounds_undisturbed(rounds) == 0;
    batches.count = 0;
    for (const struct round *round = rounds->items; round < rounds->items + rounds->count; round++)
        for (size_t i = 0; i < round->batches && !round->sliced && (all || !round->preempted); i++)
            batches.values[batches.count++] = round->seconds[side][i];
    return batches.count ? stats_median(batches.values, batches.count) : 0;
}

static void sort_own_seconds(struct batches *batches, const struct round *first, const struct round *end, size_t side,
                             bool sliced) {
    batches->count = 0;
    for (const struct round *round = first; round < end; round++)
        for (size_t i = 0; i < round->batches && round->sliced == sliced; i++)
            batches->values[batches->count++] = round->own[side][i];
    stats_sort(batches->values, batches->count);
}

/* Compares the sides rank by rank, and trusts most the ranks at which batches lie densest. On a quiet machine those
 * are the fastest. Where a neighbour shares the core, the fastest are a matter of luck, and the bulk lies elsewhere. */
static struct shift shift_where_densest(const double *head, const double *base, size_t count) {
    size_t reach = count < 4 ? 1 : count / 4;
    double shifts = 0, densities = 0, weights = 0, n = (double)count;
    for (size_t i = 0; i < count; i++) {
        size_t low = i < reach ? 0 : i - reach, high = i + reach < count ? i + reach : count - 1;
        double share = fmax(1, (double)(high - low)) / n;
        double spread = (log(base[high] / base[low]) + log(head[high] / head[low])) / 2 + FINEST_SPREAD;
        double weight = pow(share / spread, 4);
        shifts += weight * log(head[i] / base[i]);
        densities += weight * share / (spread + LUCKY_SPREAD / (n * n));
        weights += weight;
    }
    return (struct shift){shifts / weights, pow(densities / weights * sqrt(n), DENSITY_POWER)};
}

/* The machine's state changes within a trial too, so each window of rounds is compared by itself. */
static struct shift shift_in_windows(const struct rounds *rounds, size_t head, size_t base) {
    size_t windows = rounds->count < WINDOW_ROUNDS ? 1 : rounds->count / WINDOW_ROUNDS;
    double shifts = 0, shares = 0, squares = 0;
    struct batches sides[2];
    for (size_t i = 0; i < windows; i++) {
        const struct round *first = rounds->items + i * rounds->count / windows;
        const struct round *end = rounds->items + (i + 1) * rounds->count / windows;
        sort_own_seconds(&sides[HEAD], first, end, head, false);
        sort_own_seconds(&sides[BASE], first, end, base, false);
        if (!sides[HEAD].count) continue;
        struct shift shift = shift_where_densest(sides[HEAD].values, sides[BASE].values, sides[HEAD].count);
        double share = pow(shift.weight, DENSITY_POWER);
        shifts += share * shift.log_ratio;
        shares += share;
        squares += shift.weight * shift.weight;
    }
    return (struct shift){shifts / shares, sqrt(squares)};
}

/* Sliced calls met the same conditions as those of their own round, and no others. */
static double shift_within_rounds(const struct rounds *rounds, size_t head, size_t base) {
    double shifts[MOST_ROUNDS];
    size_t count = 0;
    for (const struct round *round = rounds->items; round < rounds->items + rounds->count; round++) {
        if (!round->sliced) continue;
        shifts[count] = 0;
        for (size_t i = 0; i < round->batches; i++)
            shifts[count] += log(round->own[head][i] / round->own[base][i]) / (double)round->batches;
        count++;
    }
    stats_sort(shifts, count);
    return ranks_estimate(shifts, count);
}

static double fastest_batch(const struct round *round, size_t side) {
    double least = round->own[side][0];
    for (size_t i = 1; i < round->batches; i++) least = fmin(least, round->own[side][i]);
    return least;
}

/* A loop may take twice as long in one phase as in another, and each side may have its own bad phase, so no median of
 * the rounds would do. The mean of their log ratios over all phases cancels both that and the machine's drift. The
 * first batches after a move are cold, so a turn counts by its fastest. */
static double shift_over_phases(const struct rounds *rounds, size_t head, size_t base) {
    double shifts[MOST_ROUNDS / CODE_PHASES] = {0};
    size_t count = rounds->count / CODE_PHASES;
    for (size_t i = 0; i < count * CODE_PHASES; i++)
        shifts[i / CODE_PHASES] +=
            log(fastest_batch(&rounds->items[i], head) / fastest_batch(&rounds->items[i], base)) / CODE_PHASES;
    stats_sort(shifts, count);
    return ranks_estimate(shifts, count);
}

static struct shift usual_shift(const struct rounds *rounds, size_t head, size_t base, bool sliced, size_t batches) {
    if (!sliced && !rounds->code_moves) return shift_in_windows(rounds, head, base);
    return (struct shift){(sliced ? shift_within_rounds : shift_over_phases)(rounds, head, base),
                          sqrt((double)batches)};
}

static struct cost cost_of(const double *sorted, size_t count) {
    struct cost cost = {0};
    for (size_t i = 0; i < count; i++) cost.sum += sorted[i];
    for (size_t i = 0; i < MOST_SPIKES && i < count / 2; i++)
        cost.spikes[i] = sorted[count - 1 - i] - sorted[(count - 1) / 2];
    return cost;
}

void cost_add(struct cost *cost, const struct cost *other) {
    const struct cost before = *cost;
    const double *ours = before.spikes, *theirs = other->spikes;
    cost->sum += other->sum;
    for (size_t i = 0; i < MOST_SPIKES; i++) cost->spikes[i] = *ours >= *theirs ? *ours++ : *theirs++;
}

bool rounds_pair(struct pair *pair, const struct rounds *rounds, size_t head, size_t base, bool sliced) {
    struct batches sides[2];
    sort_own_seconds(&sides[HEAD], rounds->items, rounds->items + rounds->count, head, sliced);
    sort_own_seconds(&sides[BASE], rounds->items, rounds->items + rounds->count, base, sliced);
    size_t count = sides[HEAD].count;
    if (!count) return false;
    struct shift usual = usual_shift(rounds, head, base, sliced, count);
    *pair = (struct pair){
        .usual = usual.log_ratio,
        .weight = usual.weight,
        .costs = {cost_of(sides[HEAD].values, count), cost_of(sides[BASE].values, count)},
        .batches = count,
    };
    pair->mean = log(pair->costs[HEAD].sum / pair->costs[BASE].sum);
    return true;
}
