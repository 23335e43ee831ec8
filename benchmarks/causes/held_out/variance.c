/* The square becomes a general power. Both sides are scalar. */
#include "../common.h"

#include <math.h>

#define N 16384UL

float variance_order = 2;

NOINLINE static float mean_of(const float *x) {
    float sum = 0;
    for (size_t i = 0; i < N; i++) sum += x[i];
    return sum / N;
}

NOINLINE static float moment(const float *x, float mean) {
    float sum = 0;
    for (size_t i = 0; i < N; i++) sum += SLOW ? powf(x[i] - mean, variance_order) : (x[i] - mean) * (x[i] - mean);
    return sum / N;
}

void variance(const float *x, float *y) {
    *y = moment(x, mean_of(x));
}
