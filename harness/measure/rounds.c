#include "harness/measure/rounds.h"

#include "base/stats.h"

#include <math.h>

/* Noise seldom moves the means this far from the fastest batches. A kernel whose slow calls got slower does. */
static const double TAIL_LIMIT = 0.25;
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

static void gather(struct batches *batches, const struct rounds *rounds, int side, bool all) {
    batches->count = 0;
    for (size_t i = 0; i < rounds->count; i++)
        for (size_t j = 0; j < rounds->batches && (all || !rounds->items[i].preempted); j++)
            batches->seconds[batches->count++] = rounds->items[i].seconds[side][j];
}

/* Interference only ever adds time, so the fastest batches are the truest. */
static double log_of_fastest_third(const struct rounds *rounds, int side) {
    struct batches batches;
    gather(&batches, rounds, side, true);
    stats_sort(batches.seconds, batches.count);
    size_t count = (batches.count + 2) / 3;
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += log(batches.seconds[i]);
    return sum / (double)count;
}

static double log_of_undisturbed_sum(const struct rounds *rounds, int side) {
    struct batches batches;
    gather(&batches, rounds, side, false);
    double sum = 0;
    for (size_t i = 0; i < batches.count; i++) sum += batches.seconds[i];
    return log(sum);
}

double rounds_log_ratio(const struct rounds *rounds) {
    double fastest = log_of_fastest_third(rounds, HEAD) - log_of_fastest_third(rounds, BASE);
    if (rounds_undisturbed(rounds) < LEAST_ROUNDS_FOR_MEANS) return fastest;
    double means = log_of_undisturbed_sum(rounds, HEAD) - log_of_undisturbed_sum(rounds, BASE);
    return fabs(means - fastest) > TAIL_LIMIT ? means : fastest;
}

double rounds_seconds(const struct rounds *rounds, int side) {
    struct batches batches;
    gather(&batches, rounds, side, rounds_undisturbed(rounds) == 0);
    return stats_median(batches.seconds, batches.count);
}
