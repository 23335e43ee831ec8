/* The workspace loses the padding of its rows, so the elements of a column compete for one set of the cache. */
#include "../common.h"

#define ROWS 128UL
#define WIDTH 1024UL
#define STRIDE (SLOW ? WIDTH : WIDTH + 16)

static int32_t workspace[ROWS * (WIDTH + 16)];

NOINLINE static void square(const int32_t *restrict x) {
    for (size_t i = 0; i < ROWS; i++)
        for (size_t j = 0; j < WIDTH; j++) workspace[i * STRIDE + j] = x[i * WIDTH + j] * x[i * WIDTH + j];
}

NOINLINE static int32_t fold_column(const int32_t *column) {
    int32_t sum = 0;
    for (size_t i = 0; i < ROWS; i++) sum += column[i * STRIDE];
    return sum;
}

void column_sums(const int32_t *x, int32_t *y) {
    square(x);
    for (size_t j = 0; j < WIDTH; j++) y[j] = fold_column(workspace + j);
}
