/* Wilcoxon's signed-rank interval and the Hodges-Lehmann estimate. They assume only that the noise is symmetric
 * about the truth, and stay put while up to 29% of the values are wild. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The median of the means of all pairs of values. `sorted` is ascending and not empty. */
double ranks_estimate(const double *sorted, size_t count);
/* An interval that misses the truth with a chance of at most `risk`. False if so few values cannot give one. */
bool ranks_interval(double *low, double *high, const double *sorted, size_t count, double risk);
/* The fewest values that can give an interval at that risk. */
size_t ranks_least_count(double risk);
