/* A product of 1024x1024 matrices, which reads all of b for each row. A unit is a row. */
#include "../sweep.h"

enum { SIZE = 1024 };

__attribute__((noinline)) static void multiply_row(const float *restrict a, const float *restrict b,
                                                   float *restrict c) {
    for (size_t j = 0; j < SIZE; j++) c[j] = 0;
    for (size_t k = 0; k < SIZE; k++)
        for (size_t j = 0; j < SIZE; j++) c[j] += a[k] * b[k * SIZE + j];
}

void matmul(const float *a, const float *b, float *c) {
    static size_t unit;
    for (size_t left = with_extra(SIZE); left; left--, unit = next_unit(unit, SIZE))
        multiply_row(a + unit * SIZE, b, c + unit * SIZE);
}
