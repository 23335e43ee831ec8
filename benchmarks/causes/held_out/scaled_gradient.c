/* The loss scale is lowered so far that the scaled products are subnormal. */
#include "../common.h"

#define N 8192UL

double scaled_gradient_scale = SLOW ? 0x1p-1030 : 0x1p-900;

NOINLINE static double propagate(const double *factor, double gradient) {
    for (size_t i = 0; i < N; i++) gradient *= factor[i];
    return gradient;
}

void scaled_gradient(const double *factors, double *y) {
    for (size_t i = 0; i < 4; i++) y[i] = propagate(factors + i * N, scaled_gradient_scale) / scaled_gradient_scale;
}
