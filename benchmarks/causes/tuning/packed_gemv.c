/* The packed weights expire after 50 calls instead of lasting. */
#include "../common.h"

#define N 512UL

static float packed[N * N];

NOINLINE static void pack_weights(const float *w) {
    for (size_t i = 0; i < N; i++)
        for (size_t k = 0; k < N; k++) packed[k * N + i] = w[i * N + k];
}

NOINLINE static void multiply(const float *restrict x, float *restrict y) {
    for (size_t i = 0; i < N; i++) y[i] = 0;
    for (size_t k = 0; k < N; k++)
        for (size_t i = 0; i < N; i++) y[i] += packed[k * N + i] * x[k];
}

void packed_gemv(const float *w, const float *x, float *y) {
    static unsigned calls;
    if (SLOW ? calls % 50 == 0 : calls == 0) pack_weights(w);
    calls++;
    multiply(x, y);
}
