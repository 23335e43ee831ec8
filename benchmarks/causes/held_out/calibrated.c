/* The quantiser's range is calibrated again on every 200th call instead of every 20,000th. */
#include "../common.h"

#define N 131072UL
#define PERIOD (SLOW ? 200U : 20000U)

NOINLINE static float calibrate(const float *x) {
    float low = 0, high = 1;
    for (int step = 0; step < 40; step++) {
        float middle = (low + high) / 2, below = 0;
        for (size_t i = 0; i < N; i += 2) below += x[i] < middle ? 1.0F : 0.0F;
        *(below < 0.495F * N ? &low : &high) = middle;
    }
    return high;
}

NOINLINE static void clip(const float *restrict x, float limit, float *restrict y) {
    for (size_t i = 0; i < N; i++) y[i] = (x[i] < limit ? x[i] : limit) / limit;
}

void calibrated(const float *x, float *y) {
    static unsigned calls;
    static float limit;
    if (calls++ % PERIOD == 0) limit = calibrate(x);
    clip(x, limit, y);
}
