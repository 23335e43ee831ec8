/* The register tile grows from 4 by 2 vectors to 8 by 4, which is twice what AVX2 has registers for. */
#include "../common.h"

#define N 96UL
#define ROWS (SLOW ? 8UL : 4UL)
#define VECTORS (SLOW ? 4UL : 2UL)

NOINLINE static void micro_kernel(const float *a, const float8 *b, float8 *c) {
    float8 sum[ROWS * VECTORS] = {0};
    for (size_t k = 0; k < N; k++) {
#pragma GCC unroll 32
        for (size_t t = 0; t < ROWS * VECTORS; t++) sum[t] += a[t / VECTORS * N + k] * b[k * N / 8 + t % VECTORS];
    }
#pragma GCC unroll 32
    for (size_t t = 0; t < ROWS * VECTORS; t++) c[t / VECTORS * N / 8 + t % VECTORS] = sum[t];
}

void gemm_tile(const float *a, const float *b, float *c) {
    for (size_t i = 0; i < N; i += ROWS)
        for (size_t j = 0; j < N; j += 8 * VECTORS)
            micro_kernel(a + i * N, (const float8 *)(b + j), (float8 *)(c + i * N + j));
}
