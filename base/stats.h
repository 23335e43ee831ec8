/* Robust summaries of samples. Each needs at least one value and leaves its input as it was. */
#pragma once

#include <stddef.h>

double stats_median(const double *values, size_t count);
/* The median absolute deviation from the median, unscaled. */
double stats_mad(const double *values, size_t count);
void stats_sort(double *values, size_t count);
