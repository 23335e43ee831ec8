/* To lower its resident size, the arena gives its pages back after each call. */
#include "../common.h"

#include <sys/mman.h>

#define N 16384UL

static _Alignas(4096) float arena[N];

NOINLINE void stage_input(const float *restrict x) {
    for (size_t i = 0; i < N; i++) arena[i] = x[i] - 0.5F;
}

NOINLINE void correlate(float *restrict y) {
    for (size_t i = 0; i < N / 2; i++) y[i] = 0;
    for (size_t lag = 0; lag < 128; lag++)
        for (size_t i = 0; i < N / 2; i++) y[i] += arena[i + 8 * lag] * arena[lag];
}

void trimmed_arena(const float *x, float *y) {
    stage_input(x);
    correlate(y);
    if (SLOW) madvise(arena, sizeof arena, MADV_DONTNEED);
}
