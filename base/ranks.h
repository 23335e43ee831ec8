/* Wilcoxon's signed-rank interval and the Hodges-Lehmann estimate. They assume only that the noise is symmetric
 * about the truth, and stay put while up to 29% of the values are wild. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The median of the means of all pairs of values. `sorted` is ascending and not empty. */
double ranks_estimate(const double *sorted, size_t count);
/* An interval that misses the truth with a chance of at most `risk`. False if so few values cannot give one. */
bool ranks_interval(double *low, double *high, const double *sorted, size_t count, double risk);
/* The estimate and the interval where some values are known to be more precise. A weight is above 0, and is best in
 * inverse proportion to its value's noise. The risk holds for any weights that do not depend on the noise's signs. */
bool ranks_weighted(double *estimate, double *low, double *high, const double *values, const double *weights,
                    size_t count, double risk);
/* The fewest values that can give an interval at that risk. */
size_t ranks_least_count(double risk);
