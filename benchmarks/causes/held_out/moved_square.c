/* Unused code before the entry grows, and its inner loop comes to straddle two cache lines. */
#include "../common.h"

#define N 1024UL

#if SLOW
UNUSED_CODE(32);
#else
UNUSED_CODE(0);
#endif

void moved_square(const float *x, float *y) {
    for (size_t row = 0; row < 64; row++)
        for (size_t i = 0; i < N; i++) y[i] = x[i + row] * x[i + row];
}
