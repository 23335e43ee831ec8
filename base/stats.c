#include "base/stats.h"

#include "base/arena.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_doubles(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

void stats_sort(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_doubles);
}

double stats_quantile(const double *values, size_t count, double q) {
    double *sorted = memcpy(checked(malloc(count * sizeof *sorted)), values, count * sizeof *sorted);
    stats_sort(sorted, count);
    double position = q * (double)(count - 1), share = position - floor(position);
    size_t below = (size_t)position;
    double value = share > 0 ? sorted[below] * (1 - share) + sorted[below + 1] * share : sorted[below];
    free(sorted);
    return value;
}

double stats_median(const double *values, size_t count) {
    return stats_quantile(values, count, 0.5);
}

double stats_mad(const double *values, size_t count) {
    double median = stats_median(values, count);
    double *distances = checked(malloc(count * sizeof *distances));
    for (size_t i = 0; i < count; i++) distances[i] = fabs(values[i] - median);
    double mad = stats_median(distances, count);
    free(distances);
    return mad;
}
