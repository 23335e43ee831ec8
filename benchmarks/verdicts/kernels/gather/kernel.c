/* Bound by the latency of the caches: a sparse matrix of 16,000 rows times a vector, 4 MB in all. A unit is 16 rows. */
#include "../sweep.h"

#include <stdint.h>

enum { ROWS = 16, READS = 16 };

__attribute__((noinline)) static void gather_rows(const int32_t *column, const float *value, const float *x, float *y) {
    for (size_t row = 0; row < ROWS; row++) {
        float sum = 0;
        for (size_t i = row * READS; i < (row + 1) * READS; i++) sum += value[i] * x[column[i]];
        y[row] = sum;
    }
}

void gather(const int32_t *column, const float *value, const float *x, float *y) {
    static size_t unit;
    for (size_t left = with_extra(UNITS); left; left--, unit = next_unit(unit, UNITS))
        gather_rows(column + unit * ROWS * READS, value + unit * ROWS * READS, x, y + unit * ROWS);
}
