/* For exact rounding, each element is divided by the row's sum instead of multiplied by its reciprocal. */
#include "../common.h"

#define ROWS 256UL
#define WIDTH 512UL

NOINLINE static float row_sum(const float8 *x) {
    float8 sum[4] = {0};
    for (size_t j = 0; j < WIDTH / 8; j += 4)
        for (size_t k = 0; k < 4; k++) sum[k] += x[j + k];
    float8 all = sum[0] + sum[1] + sum[2] + sum[3];
    return all[0] + all[1] + all[2] + all[3] + all[4] + all[5] + all[6] + all[7];
}

NOINLINE static void normalise(const float *restrict x, float sum, float *restrict y) {
    for (size_t j = 0; j < WIDTH; j++) y[j] = SLOW ? x[j] / sum : x[j] * (1 / sum);
}

void row_shares(const float *x, float *y) {
    for (size_t i = 0; i < ROWS; i++) {
        const float *row = x + i % 4 * WIDTH;
        normalise(row, row_sum((const float8 *)row), y + i % 4 * WIDTH);
    }
}
