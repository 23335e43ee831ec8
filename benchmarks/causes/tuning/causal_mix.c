/* The rows of a triangle are dealt to two threads in halves instead of in turns, so one gets three quarters. */
#include "../common.h"

#define N 384UL
#define WIDTH 128UL

NOINLINE static void mix_row(size_t row, const float *restrict weight, const float *restrict v, float *restrict y) {
    for (size_t j = 0; j < WIDTH; j++) y[j] = 0;
    for (size_t k = 0; k <= row; k++)
        for (size_t j = 0; j < WIDTH; j++) y[j] += weight[k] * v[k * WIDTH + j];
}

void causal_mix(const float *weight, const float *v, float *y) {
#pragma omp parallel for schedule(static, SLOW ? N / 2 : 8)
    for (size_t i = 0; i < N; i++) mix_row(i, weight + i * N, v, y + i * WIDTH);
}
