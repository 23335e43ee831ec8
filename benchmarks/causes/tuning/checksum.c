/* Unused code between two stages grows, which moves only the second one. */
#include "../common.h"

#define N 4096UL

NOINLINE void whiten(const int32_t *restrict x, int32_t *restrict y) {
    for (size_t i = 0; i < N; i++) y[i] = x[i] ^ 0x55;
}

#if SLOW
UNUSED_CODE(52);
#else
UNUSED_CODE(4);
#endif

NOINLINE int32_t add_up(const int32_t *x) {
    int32_t sum = 0;
    for (size_t i = 0; i < N; i++) sum += x[i];
    return sum;
}

void checksum(const int32_t *x, int32_t *y) {
    for (size_t round = 0; round < 8; round++) {
        whiten(x, y);
        y[0] = add_up(y);
    }
}
