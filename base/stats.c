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

double stats_median(const double *values, size_t count) {
    SCRATCH_ARENA(arena);
    double *sorted = memcpy(arena_alloc(&arena, count, sizeof *sorted), values, count * sizeof *sorted);
    stats_sort(sorted, count);
    return count % 2 ? sorted[count / 2] : sorted[count / 2 - 1] / 2 + sorted[count / 2] / 2;
}

double stats_mad(const double *values, size_t count) {
    double median = stats_median(values, count);
    SCRATCH_ARENA(arena);
    double *distances = arena_alloc(&arena, count, sizeof *distances);
    for (size_t i = 0; i < count; i++) distances[i] = fabs(values[i] - median);
    return stats_median(distances, count);
}
