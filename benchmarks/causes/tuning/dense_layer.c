/* The epilogue loses `restrict`, so -O2 no longer vectorises it. The product stays the hottest function. */
#include "../common.h"

#define ROWS 64UL
#define DEPTH 32UL
#define WIDTH 256UL
#if SLOW
#define UNALIASED
#else
#define UNALIASED restrict
#endif

NOINLINE static void product(const float *restrict x, const float *restrict w, float *restrict y) {
    for (size_t j = 0; j < WIDTH; j++) y[j] = 0;
    for (size_t k = 0; k < DEPTH; k++)
        for (size_t j = 0; j < WIDTH; j++) y[j] += x[k] * w[k * WIDTH + j];
}

NOINLINE void add_bias(const float *UNALIASED bias, float *UNALIASED y) {
    for (size_t j = 0; j < WIDTH; j++) y[j] = (y[j] + bias[j]) * bias[WIDTH + j];
}

void dense_layer(const float *x, const float *w, const float *bias, float *y) {
    for (size_t i = 0; i < ROWS; i++) {
        product(x + i * DEPTH, w, y + i * WIDTH);
        add_bias(bias, y + i * WIDTH);
    }
}
