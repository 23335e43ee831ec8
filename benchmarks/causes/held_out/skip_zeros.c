/* A shortcut skips the zero activations, which are a random half of them. */
#include "../common.h"

#define N 262144UL

NOINLINE static void scatter(const int32_t *active, const int32_t *weight, int32_t *y) {
    for (size_t i = 0; i < N; i++)
        if (!SLOW || active[i]) y[i % 64] += active[i] * weight[i];
}

void skip_zeros(const int32_t *active, const int32_t *weight, int32_t *y) {
    for (size_t i = 0; i < 64; i++) y[i] = 0;
    scatter(active, weight, y);
}
