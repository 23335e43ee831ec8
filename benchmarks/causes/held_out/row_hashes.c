/* Hashes 32 rows at once instead of 8, which is more states than there are general registers. */
#include "../common.h"

#define ROWS 64UL
#define LENGTH 1024UL
#define GROUP (SLOW ? 32UL : 8UL)

NOINLINE static void hash_group(const uint32_t *x, uint32_t *y) {
    uint32_t state[GROUP] = {0};
    for (size_t k = 0; k < LENGTH; k++) {
#pragma GCC unroll 32
        for (size_t i = 0; i < GROUP; i++) state[i] = state[i] * 5 + x[k + 3 * i];
    }
#pragma GCC unroll 32
    for (size_t i = 0; i < GROUP; i++) y[i] = state[i];
}

void row_hashes(const uint32_t *x, uint32_t *y) {
    for (size_t i = 0; i < ROWS; i += GROUP) hash_group(x + 3 * i, y + i);
}
