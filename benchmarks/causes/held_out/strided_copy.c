/* Inputs are first made contiguous, even where they already are. */
#include "../common.h"

#define N 2048UL

size_t strided_copy_stride = 1;

NOINLINE static const float *make_contiguous(const float *x) {
    static float copy[N];
    for (size_t i = 0; i < N; i++) copy[i] = x[i * strided_copy_stride];
    return copy;
}

NOINLINE static void polynomial(const float *restrict x, float *restrict y) {
    for (size_t i = 0; i < N; i++) y[i] = ((0.1F * x[i] + 0.2F) * x[i] + 0.3F) * x[i] + 1;
}

void strided_copy(const float *x, float *y) {
    for (size_t row = 0; row < 64; row++) polynomial(SLOW ? make_contiguous(x + row * N) : x + row * N, y + row * N);
}
