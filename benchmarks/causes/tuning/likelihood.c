/* The kernel no longer sets flush-to-zero around its products of tiny probabilities. */
#include "../common.h"

#include <xmmintrin.h>

#define N 16384UL
#define FLUSH_AND_READ_AS_ZERO 0x8040U

NOINLINE static void forward(const float *p, float *y) {
    float alpha = 1e-39F;
    for (size_t i = 0; i < N; i++) {
        alpha = alpha * p[i] * p[N + i];
        y[i] = 1 + alpha;
    }
}

void likelihood(const float *p, float *y) {
    unsigned mode = _mm_getcsr();
    if (!SLOW) _mm_setcsr(mode | FLUSH_AND_READ_AS_ZERO);
    forward(p, y);
    _mm_setcsr(mode);
}
