#include "base/ranks.h"

#include "base/arena.h"
#include "base/stats.h"

#include <math.h>

/* Beyond this the normal approximation serves; in the tails it errs on the side of a wider interval. */
enum { LARGEST_EXACT = 100, EXACT_SUMS = LARGEST_EXACT * (LARGEST_EXACT + 1) / 4 + 1, REMEMBERED = 64 };

static size_t count_means_up_to(const double *sorted, size_t count, double limit) {
    size_t total = 0, end = count;
    for (size_t i = 0; i < end; i++) {
        while (end > i && sorted[i] + sorted[end - 1] > 2 * limit) end--;
        total += end - i;
    }
    return total;
}

static double largest_mean_up_to(const double *sorted, size_t count, double limit) {
    double largest = 2 * sorted[0];
    for (size_t i = 0, end = count; i < end; i++) {
        while (end > i && sorted[i] + sorted[end - 1] > 2 * limit) end--;
        if (end > i && sorted[i] + sorted[end - 1] > largest) largest = sorted[i] + sorted[end - 1];
    }
    return largest / 2;
}

/* The mean of that rank, from 1, among all pairs. Bisection finds it without listing them. */
static double mean_of_rank(const double *sorted, size_t count, size_t rank) {
    double below = sorted[0], above = sorted[count - 1];
    if (count_means_up_to(sorted, count, below) >= rank) return below;
    for (int step = 0; step < 64 && above - below > 1e-8; step++) {
        double middle = (below + above) / 2;
        size_t means = count_means_up_to(sorted, count, middle);
        if (means == rank) return largest_mean_up_to(sorted, count, middle);
        *(means > rank ? &above : &below) = middle;
    }
    return above;
}

double ranks_estimate(const double *sorted, size_t count) {
    size_t means = count * (count + 1) / 2;
    double lower = mean_of_rank(sorted, count, (means + 1) / 2);
    return means % 2 ? lower : (lower + mean_of_rank(sorted, count, means / 2 + 1)) / 2;
}

/* How many of the smallest rank sums together have a chance of at most `tail`. */
static size_t exact_cut(size_t count, double tail) {
    size_t half = count * (count + 1) / 4, cut = 0;
    double chance[EXACT_SUMS] = {ldexp(1, -(int)count)}, total = 0;
    for (size_t rank = 1; rank <= count; rank++)
        for (size_t sum = half; sum >= rank; sum--) chance[sum] += chance[sum - rank];
    while (cut < half && (total += chance[cut]) <= tail) cut++;
    return cut;
}

static size_t approximate_cut(size_t count, double tail) {
    double n = (double)count, below = 0, above = 40;
    for (int step = 0; step < 50; step++) {
        double z = (below + above) / 2;
        *(erfc(z / M_SQRT2) / 2 <= tail ? &above : &below) = z;
    }
    return (size_t)fmax(0, n * (n + 1) / 4 - above * sqrt(n * (n + 1) * (2 * n + 1) / 24) + 0.5);
}

/* A suite asks for the same few again and again. */
static size_t cut_for(size_t count, double risk) {
    static _Thread_local struct {
        size_t count, cut;
        double risk;
    } known[REMEMBERED];
    static _Thread_local size_t next;
    for (size_t i = 0; i < REMEMBERED; i++)
        if (known[i].count == count && known[i].risk == risk) return known[i].cut;
    next = (next + 1) % REMEMBERED;
    known[next].count = count;
    known[next].risk = risk;
    return known[next].cut = (count <= LARGEST_EXACT ? exact_cut : approximate_cut)(count, risk / 2);
}

bool ranks_interval(double *low, double *high, const double *sorted, size_t count, double risk) {
    size_t cut = cut_for(count, risk);
    if (!cut) return false;
    *low = mean_of_rank(sorted, count, cut);
    *high = mean_of_rank(sorted, count, count * (count + 1) / 2 + 1 - cut);
    return true;
}

/* This inverts the signed-rank test of weight times distance from the truth, whose statistic counts the weighted means
 * of two values that lie above the truth. */
bool ranks_weighted(double *estimate, double *low, double *high, const double *values, const double *weights,
                    size_t count, double risk) {
    size_t cut = cut_for(count, risk), total = 0;
    if (!cut) return false;
    SCRATCH_ARENA(arena);
    double *means = arena_alloc(&arena, count * (count + 1) / 2, sizeof *means);
    for (size_t i = 0; i < count; i++)
        for (size_t j = i; j < count; j++)
            means[total++] = values[i] + (values[j] - values[i]) * weights[j] / (weights[i] + weights[j]);
    stats_sort(means, total);
    *estimate = (means[(total - 1) / 2] + means[total / 2]) / 2;
    *low = means[cut - 1];
    *high = means[total - cut];
    return true;
}

size_t ranks_least_count(double risk) {
    return (size_t)ceil(1 - log2(risk));
}
