#include "harness/measure/rounds.h"

#include "base/ranks.h"
#include "base/stats.h"

#include <math.h>

/* Batches that lie closer together than this, as logarithms, tell no more by lying closer still. */
static const double FINEST_SPREAD = 1e-3;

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

static void sort_own_seconds(struct batches *batches, const struct rounds *rounds, size_t side, bool sliced) {
    batches->count = 0;
    for (const struct round *round = rounds->items; round < rounds->items + rounds->count; round++)
        for (size_t i = 0; i < round->batches && round->sliced == sliced; i++)
            batches->values[batches->count++] = round->own[side][i];
    stats_sort(batches->values, batches->count);
}

/* Compares the sides rank by rank, and trusts most the ranks at which batches lie densest. On a quiet machine those
 * are the fastest. Where a neighbour shares the core, the fastest are a matter of luck, and the bulk lies elsewhere. */
static double shift_where_densest(const double *head, const double *base, size_t count) {
    size_t reach = count < 4 ? 1 : count / 4;
    double sum = 0, weights = 0;
    if (count == 1) return log(head[0] / base[0]);
    for (size_t i = 0; i < count; i++) {
        size_t low = i < reach ? 0 : i - reach, high = i + reach < count ? i + reach : count - 1;
        double spread = (log(base[high] / base[low]) + log(head[high] / head[low])) / 2;
        double weight = pow((double)(high - low) / (spread + FINEST_SPREAD), 4);
        sum += weight * log(head[i] / base[i]);
        weights += weight;
    }
    return sum / weights;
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
    sort_own_seconds(&sides[HEAD], rounds, head, sliced);
    sort_own_seconds(&sides[BASE], rounds, base, sliced);
    size_t count = sides[HEAD].count;
    if (!count) return false;
    *pair = (struct pair){
        .usual = sliced ? shift_within_rounds(rounds, head, base)
                        : shift_where_densest(sides[HEAD].values, sides[BASE].values, count),
        .costs = {cost_of(sides[HEAD].values, count), cost_of(sides[BASE].values, count)},
        .batches = count,
    };
    pair->mean = log(pair->costs[HEAD].sum / pair->costs[BASE].sum);
    return true;
}
