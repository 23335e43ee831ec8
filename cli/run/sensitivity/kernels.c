/* The kernels of bench-run doctor --sensitivity, and their references. */
#include <stdint.h>

enum { LENGTH = 256, DEGREE = 8 };

/* Its elements are independent, so like a tuned kernel it feels a neighbour that shares its core. */
void compute(int64_t passes, const float *restrict x, float *restrict y) {
    for (int64_t pass = 0; pass < passes; pass++) {
        for (int i = 0; i < LENGTH; i++) {
            float sum = 1;
            for (int power = 0; power < DEGREE; power++) sum = sum * x[i] + 1;
            y[i] = sum;
        }
        __asm__ volatile("" : : "r"(x), "r"(y) : "memory"); /* or the compiler would make only the last pass */
    }
}

void compute_once(int64_t passes, const float *x, float *y) {
    (void)passes;
    compute(1, x, y);
}

void stream(int64_t n, const float *restrict x, float *restrict y) {
    for (int64_t i = 0; i < n; i++) y[i] = 3 * x[i] + 1;
}

void stream_backwards(int64_t n, const float *x, float *y) {
    while (n--) y[n] = 3 * x[n] + 1;
}
