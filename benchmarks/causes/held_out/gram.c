/* A symmetric product computes both triangles instead of mirroring one. */
#include "../common.h"

#define N 64UL
#define DEPTH 256UL

NOINLINE static int32_t inner_product(const int16_t *a, const int16_t *b) {
    int32_t sum = 0;
    for (size_t k = 0; k < DEPTH; k++) sum += a[k] * b[k];
    return sum;
}

void gram(const int16_t *x, int32_t *y) {
    for (size_t i = 0; i < N; i++)
        for (size_t j = SLOW ? 0 : i; j < N; j++)
            y[i * N + j] = y[j * N + i] = inner_product(x + i * DEPTH, x + j * DEPTH);
}
