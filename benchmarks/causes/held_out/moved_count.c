/* Unused code before the first of two stages grows. The second keeps its place. */
#include "../common.h"

#define N 4096UL

#if SLOW
UNUSED_CODE(48);
#else
UNUSED_CODE(0);
#endif

NOINLINE static uint32_t any_bits(const uint32_t *x) {
    uint32_t bits = 0;
    for (size_t i = 0; i < N; i++) bits |= x[i];
    return bits;
}

UNUSED_CODE(0);

NOINLINE static uint32_t hash_all(const uint32_t *x) {
    uint32_t hash = 0;
    for (size_t i = 0; i < N; i++) hash = hash * 16777619 + x[i];
    return hash;
}

void moved_count(const uint32_t *x, uint32_t *y) {
    for (size_t row = 0; row < 8; row++) y[row] = any_bits(x + row) + hash_all(x + row);
}
