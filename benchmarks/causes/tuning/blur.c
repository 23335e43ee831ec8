/* Tiles shrink from 16 rows to 2, so the rows that neighbouring tiles share are computed again and again. */
#include "../common.h"

#define HEIGHT 256UL
#define WIDTH 256UL
#define TILE (SLOW ? 2UL : 16UL)

NOINLINE static void blur_across(const float *restrict x, float *restrict y) {
    for (size_t j = 0; j < WIDTH; j++) y[j] = x[j] + 4 * x[j + 1] + 6 * x[j + 2] + 4 * x[j + 3] + x[j + 4];
}

NOINLINE static void blur_down(const float *restrict x, float *restrict y) {
    for (size_t j = 0; j < WIDTH; j++) y[j] = x[j] + 2 * x[j + WIDTH] + x[j + 2 * WIDTH];
}

void blur(const float *x, float *y) {
    _Alignas(64) float rows[18 * WIDTH];
    for (size_t top = 0; top < HEIGHT; top += TILE) {
        for (size_t i = 0; i < TILE + 2; i++) blur_across(x + (top + i) * (WIDTH + 8), rows + i * WIDTH);
        for (size_t i = 0; i < TILE; i++) blur_down(rows + i * WIDTH, y + (top + i) * WIDTH);
    }
}
