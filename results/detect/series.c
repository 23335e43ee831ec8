#include "results/detect/series.h"

#include "base/random.h"

#include <math.h>
#include <string.h>

static const double MAD_TO_DEVIATION = 1.4826;

/* Puts the value of that rank in its sorted place, with no larger one before it. Detection spends its time on
 * medians, and sorting for each would take ten times as long. */
static void select_rank(double *values, ptrdiff_t count, ptrdiff_t rank) {
    struct random random = {1};
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        double pivot = values[low + (ptrdiff_t)random_below(&random, (uint64_t)(high - low + 1))];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot) left++;
            while (values[right] > pivot) right--;
            if (left > right) break;
            double moved = values[left];
            values[left++] = values[right];
            values[right--] = moved;
        }
        if (right < rank) low = left;
        if (rank < left) high = right;
    }
}

static double median_in_place(double *values, size_t count) {
    size_t half = count / 2;
    select_rank(values, (ptrdiff_t)count, (ptrdiff_t)half);
    if (count % 2) return values[half];
    double below = values[0];
    for (size_t i = 1; i < half; i++) below = values[i] > below ? values[i] : below;
    return below / 2 + values[half] / 2;
}

/* A series that reaches zero has no logarithm, so it is taken as it is up to this size, and by its logarithm beyond. */
static double linear_range(double *scratch, const double *values, size_t count) {
    size_t nonzero = 0, positive = 0;
    for (size_t i = 0; i < count; i++) {
        positive += values[i] > 0;
        if (values[i] != 0) scratch[nonzero++] = fabs(values[i]);
    }
    if (positive == count) return 0;
    return nonzero ? fmax(median_in_place(scratch, nonzero), 1e-300) : 1;
}

struct scaled_series series_from(struct arena *arena, const double *values, size_t count) {
    struct scaled_series series = {arena_alloc(arena, count, sizeof(double)), count,
                                   arena_alloc(arena, count, sizeof(double))};
    double range = linear_range(series.scratch, values, count);
    for (size_t i = 0; i < count; i++) {
        double size = fabs(values[i]);
        if (range == 0)
            series.points[i] = log(size);
        else
            series.points[i] = copysign(size <= range ? size / range : 1 + log(size) - log(range), values[i]);
    }
    return series;
}

double series_noise(const struct scaled_series *series, size_t from, size_t to) {
    const double *points = series->points + from;
    for (size_t i = 1; i < to - from; i++) series->scratch[i - 1] = fabs(points[i] - points[i - 1]);
    return MAD_TO_DEVIATION * M_SQRT1_2 * median_in_place(series->scratch, to - from - 1);
}

double series_median(const struct scaled_series *series, const double *values, size_t count) {
    return median_in_place(memcpy(series->scratch, values, count * sizeof *values), count);
}

struct level series_level(const struct scaled_series *series, size_t from, size_t to) {
    double middle = series_median(series, series->points + from, to - from);
    for (size_t i = 0; i < to - from; i++) series->scratch[i] = fabs(series->scratch[i] - middle);
    return (struct level){from, to, middle, MAD_TO_DEVIATION * median_in_place(series->scratch, to - from)};
}
