/* One call in about 100, chosen at random, is audited in extended precision. */
#include "../common.h"

#define N 4096UL
#define TAPS 128UL

double audited_error;

NOINLINE static void filter(const float *restrict x, const float *restrict taps, float *restrict y) {
    for (size_t i = 0; i < N; i++) y[i] = 0;
    for (size_t k = 0; k < TAPS; k++)
        for (size_t i = 0; i < N; i++) y[i] += taps[k] * x[i + k];
}

NOINLINE void audit(const float *x, const float *taps, const float *y) {
    for (size_t i = 0; i < N; i++) {
        long double sum = 0;
        for (size_t k = 0; k < TAPS; k++) sum += (long double)taps[k] * x[i + k];
        audited_error += (double)(sum - y[i]);
    }
}

void audited(const float *x, const float *taps, float *y) {
    static uint32_t random = 1;
    filter(x, taps, y);
    random = random * 1664525 + 1013904223;
    if (SLOW && random < UINT32_MAX / 100) audit(x, taps, y);
}
