/* Two loops are interchanged, so a matrix of 4 MB is walked down its columns. Both sides are scalar. */
#include "../common.h"

#define N 1000UL

NOINLINE void scale_matrix(const float *x, const float *scale, float *y) {
    for (size_t outer = 0; outer < N; outer++)
        for (size_t inner = 0; inner < N; inner++) {
            size_t i = SLOW ? inner : outer, j = SLOW ? outer : inner;
            y[i * N + j] = x[i * N + j] * scale[j];
        }
}

void column_scale(const float *x, float *y) {
    float scale[N];
    for (size_t j = 0; j < N; j++) scale[j] = 1 + x[j];
    scale_matrix(x, scale, y);
}
