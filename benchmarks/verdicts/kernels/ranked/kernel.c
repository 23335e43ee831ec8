/* Bound by arithmetic. All variants have the same instructions: only the number `units` in memory differs. */
#include <stddef.h>

enum { ROWS = 1000, WIDTH = 64 };

extern size_t units;

__attribute__((noinline)) static void multiply_row(const float *restrict a, const float *restrict b,
                                                   float *restrict c) {
    for (size_t j = 0; j < WIDTH; j++) c[j] = 0;
    for (size_t k = 0; k < WIDTH; k++)
        for (size_t j = 0; j < WIDTH; j++) c[j] += a[k] * b[k * WIDTH + j];
}

/* A unit is a row. Those past the last start again from the first. */
void ranked(const float *a, const float *b, float *c) {
    for (size_t left = units, row = 0; left; left--, row = row + 1 < ROWS ? row + 1 : 0)
        multiply_row(a + row * WIDTH, b, c + row * WIDTH);
}
