/* A table of 8 levels is read with a gather instead of a permutation, to allow larger tables. */
#include "../common.h"

#include <immintrin.h>

#define N 2048UL

NOINLINE static void look_up(const __m256i *codes, const float *restrict levels, __m256 *restrict y) {
    for (size_t i = 0; i < N / 8; i++)
        y[i] = SLOW ? _mm256_i32gather_ps(levels, codes[i], 4)
                    : _mm256_permutevar8x32_ps(_mm256_loadu_ps(levels), codes[i]);
}

void dequantise(const int32_t *codes, const float *levels, float *y) {
    for (size_t row = 0; row < 256; row++) look_up((const __m256i *)codes, levels + row, (__m256 *)y);
}
