/* A table of slopes and offsets is written out as a switch on each element's piece. */
#include "../common.h"

#define N 131072UL

NOINLINE static void evaluate(const int32_t *piece, const float *x, float *y) {
    for (size_t i = 0; i < N; i++) {
#if SLOW
        switch (piece[i]) {
        case 0: y[i] = 2 + 0.5F * x[i]; break;
        case 1: y[i] = 3 + 0.25F * x[i]; break;
        default: y[i] = 5 + 0.125F * x[i]; break;
        }
#else
        static const float offset[] = {2, 3, 5}, slope[] = {0.5F, 0.25F, 0.125F};
        y[i] = offset[piece[i]] + slope[piece[i]] * x[i];
#endif
    }
}

void piecewise(const int32_t *piece, const float *x, float *y) {
    evaluate(piece, x, y);
    for (size_t i = 0; i < N; i++) y[i] *= x[i];
}
