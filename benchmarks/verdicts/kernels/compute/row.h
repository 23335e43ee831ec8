/* One row of a product of 1000x64 by 64x64. */
#pragma once

#include <stddef.h>

enum { WIDTH = 64 };

__attribute__((noinline)) static void multiply_row(const float *restrict a, const float *restrict b,
                                                   float *restrict c) {
    for (size_t j = 0; j < WIDTH; j++) c[j] = 0;
    for (size_t k = 0; k < WIDTH; k++)
        for (size_t j = 0; j < WIDTH; j++) c[j] += a[k] * b[k * WIDTH + j];
}
