/* The offset that kept a decaying filter's state normal is set to 0, so the state decays to a subnormal number. */
#include "../common.h"

#define N 16384UL

float envelope_offset = SLOW ? 0 : 1e-20F;

NOINLINE static void decay(const float *x, float *y) {
    float state = x[0], offset = envelope_offset;
    for (size_t i = 0; i < N; i++) y[i] = state = state * 0.9F + offset;
}

NOINLINE static void mix(const float *restrict x, float *restrict y) {
    for (size_t i = 0; i < N; i++) y[i] += x[i];
}

void envelope(const float *x, float *y) {
    decay(x, y);
    mix(x, y);
}
