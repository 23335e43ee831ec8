/* How ratios are put into words. The texts live in the arena. */
#pragma once

#include "results/runfile/run.h"

/* With at least three significant digits, and an exponent only where they would drown in zeros. */
const char *number_describe(struct arena *arena, double value);
/* A fraction as "+3.1%". */
const char *percent_describe(struct arena *arena, double change);
/* As "3.1% slower" or "2.5x slower". Without a `word`, it says "higher" or "lower". */
const char *ratio_describe(struct arena *arena, double ratio, const char *word);
/* A ratio of costs as the change of the metric itself: 0.03 if it rose by 3%. */
double comparison_change(const struct comparison *comparison, double cost);
#define LAYOUT_SUFFIX " by layout"
/* As "slower", or "slower by layout". */
const char *verdict_describe(struct arena *arena, const struct comparison *comparison);
/* As "error 200x larger", or without a reference "outputs differ by 0.00031". NULL if there is nothing to tell. */
const char *accuracy_describe(struct arena *arena, const struct accuracy *accuracy);
/* As "84% faster, error 200x larger", where `verdict` is the first part. */
const char *accuracy_append(struct arena *arena, const char *verdict, const struct accuracy *accuracy);
/* As "+3.1% [+2.7, +3.5] slower", with its accuracy. The change is the metric's own, so a rate that is slower has
 * fallen. */
const char *comparison_describe(struct arena *arena, const struct comparison *comparison);
/* For a ratio that rare calls decided, beside a `time` that does not show it. */
const char *mean_describe(struct arena *arena, double usual_ratio);
/* As "step since 1a2b3c4d5e6f". The attribution must have a kind. */
const char *attribution_describe(struct arena *arena, struct attribution attribution);
