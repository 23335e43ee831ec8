/* Unused code before the function grows, and its short loop comes to straddle two cache lines. */
#include "../common.h"

#define N 2048UL

#if SLOW
UNUSED_CODE(48);
#else
UNUSED_CODE(0);
#endif

NOINLINE static void add_row(const int32_t *x, int32_t *y) {
    for (size_t i = 0; i < N; i++) y[i] = x[i] + 7;
}

void shifted_add(const int32_t *x, int32_t *y) {
    for (int round = 0; round < 32; round++) add_row(x, y);
}
