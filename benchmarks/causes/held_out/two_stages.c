/* The least size for a parallel loop is raised, and the smaller of two stages falls below it. */
#include "../common.h"

#define WIDTH 1024UL
#define LEAST_ROWS (SLOW ? 256UL : 16UL)

NOINLINE static void iterate_row(const float *restrict x, float *restrict y) {
    for (size_t j = 0; j < WIDTH; j++) y[j] = 0;
    for (int step = 0; step < 32; step++)
        for (size_t j = 0; j < WIDTH; j++) y[j] = y[j] * 0.5F + x[j];
}

NOINLINE static void stage(size_t rows, const float *x, float *y) {
#pragma omp parallel for schedule(static) if (rows >= LEAST_ROWS)
    for (size_t i = 0; i < rows; i++) iterate_row(x + i * WIDTH, y + i * WIDTH);
}

void two_stages(const float *x, float *y) {
    stage(256, x, y);
    stage(192, x + 256 * WIDTH, y + 256 * WIDTH);
}
