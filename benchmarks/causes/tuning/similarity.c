/* The unrolled dot product adds into one accumulator instead of four. */
#include "../common.h"

#define ROWS 256UL
#define VECTORS 256UL

NOINLINE static float dot(const float8 *a, const float8 *b) {
    float8 sum[4] = {0};
    for (size_t j = 0; j < VECTORS; j += 4)
#pragma GCC unroll 4
        for (size_t k = 0; k < 4; k++) sum[SLOW ? 0 : k] += a[j + k] * b[j + k];
    float8 all = sum[0] + sum[1] + sum[2] + sum[3];
    return all[0] + all[1] + all[2] + all[3] + all[4] + all[5] + all[6] + all[7];
}

void similarity(const float *signal, const float *pattern, float *y) {
    for (size_t i = 0; i < ROWS; i++) y[i] = dot((const float8 *)(signal + 8 * i), (const float8 *)pattern);
}
