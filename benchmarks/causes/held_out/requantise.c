/* The portable vector type shrinks from 32 bytes to 16. */
#include "../common.h"

#define N 2048UL

typedef int32_t lanes __attribute__((vector_size(SLOW ? 16 : 32)));

NOINLINE static void rescale(const lanes *x, lanes *y) {
    for (size_t i = 0; i < N * sizeof(int32_t) / sizeof(lanes); i++) y[i] = ((x[i] * 77 + 64) >> 7) & 255;
}

NOINLINE static int32_t largest(const int32_t *x) {
    int32_t most = 0;
    for (size_t i = 0; i < N; i++) most = x[i] > most ? x[i] : most;
    return most;
}

void requantise(const int32_t *x, int32_t *y) {
    for (size_t round = 0; round < 128; round++) {
        rescale((const lanes *)x, (lanes *)y);
        y[0] = largest(y);
    }
}
