#include "harness/measure/rounds.h"

#include "base/stats.h"

#include <math.h>

/* Noise seldom moves the means this far from the usual batches. A kernel whose slow calls got slower does. */
static const double TAIL_LIMIT = 0.25;
/* Batches that lie closer together than this, as logarithms, tell no more by lying closer still. */
static const double FINEST_SPREAD = 1e-3;
enum { LEAST_ROUNDS_FOR_MEANS = 3 };

struct batches {
    double seconds[MOST_ROUNDS * MOST_TURN_BATCHES];
    size_t count;
};

size_t rounds_undisturbed(const struct rounds *rounds) {
    size_t count = 0;
    for (size_t i = 0; i < rounds->count; i++) count += !rounds->items[i].preempted;
    return count;
}

static void gather(struct batches *batches, const struct rounds *rounds, size_t side, bool all) {
    batches->count = 0;
    for (size_t i = 0; i < rounds->count; i++)
        for (size_t j = 0; j < rounds->batches && (all || !rounds->items[i].preempted); j++)
            batches->seconds[batches->count++] = rounds->items[i].seconds[side][j];
}

static void sort_logarithms(struct batches *batches, const struct rounds *rounds, size_t side) {
    batches->count = 0;
    for (size_t i = 0; i < rounds->count; i++)
        for (size_t j = 0; j < rounds->batches; j++)
            batches->seconds[batches->count++] = log(rounds->items[i].own[side][j]);
    stats_sort(batches->seconds, batches->count);
}

/* Compares the sides rank by rank, and trusts most the ranks at which batches lie densest. On a quiet machine those
 * are the fastest. Where a neighbour shares the core, the fastest are a matter of luck, and the bulk lies elsewhere. */
static double shift_where_densest(const struct rounds *rounds, size_t own, size_t other) {
    struct batches sides[2];
    sort_logarithms(&sides[BASE], rounds, other);
    sort_logarithms(&sides[HEAD], rounds, own);
    const double *base = sides[BASE].seconds, *head = sides[HEAD].seconds;
    size_t count = sides[BASE].count, reach = count < 4 ? 1 : count / 4;
    double sum = 0, weights = 0;
    if (count == 1) return head[0] - base[0];
    for (size_t i = 0; i < count; i++) {
        size_t low = i < reach ? 0 : i - reach, high = i + reach < count ? i + reach : count - 1;
        double spread = ((base[high] - base[low]) + (head[high] - head[low])) / 2;
        double weight = pow((double)(high - low) / (spread + FINEST_SPREAD), 4);
        sum += weight * (head[i] - base[i]);
        weights += weight;
    }
    return sum / weights;
}

static double log_of_undisturbed_sum(const struct rounds *rounds, size_t side) {
    struct batches batches;
    gather(&batches, rounds, side, false);
    double sum = 0;
    for (size_t i = 0; i < batches.count; i++) sum += batches.seconds[i];
    return log(sum);
}

double rounds_log_ratio(const struct rounds *rounds, size_t own, size_t other) {
    double usual = shift_where_densest(rounds, own, other);
    if (rounds_undisturbed(rounds) < LEAST_ROUNDS_FOR_MEANS) return usual;
    double means = log_of_undisturbed_sum(rounds, own) - log_of_undisturbed_sum(rounds, other);
    return fabs(means - usual) > TAIL_LIMIT ? means : usual;
}

double rounds_seconds(const struct rounds *rounds, size_t side) {
    struct batches batches;
    gather(&batches, rounds, side, rounds_undisturbed(rounds) == 0);
    return stats_median(batches.seconds, batches.count);
}
