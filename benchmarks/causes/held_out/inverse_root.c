/* Newton's method takes 7 steps instead of 6. */
#include "../common.h"

#define N 2048UL

NOINLINE void guess(const float *restrict x, float *restrict y) {
    for (size_t i = 0; i < N; i++) y[i] = 1.3F - 0.3F * x[i];
}

NOINLINE void refine(const float *restrict x, float *restrict y) {
    for (size_t i = 0; i < N; i++) y[i] *= 1.5F - 0.5F * x[i] * y[i] * y[i];
}

void inverse_root(const float *x, float *y) {
    for (size_t row = 0; row < 32; row++) {
        guess(x + row * N, y + row * N);
        for (int step = 0; step < (SLOW ? 7 : 6); step++) refine(x + row * N, y + row * N);
    }
}
