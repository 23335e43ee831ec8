/* Brackets are dropped, so all three additions of a step wait for the previous step instead of one. */
#include "../common.h"

#define N 16384UL

NOINLINE void weigh(const float *restrict x, float *restrict y) {
    for (size_t i = 0; i < N; i++) y[i] = 0.5F * x[i];
}

NOINLINE void scan(const float *x, float *y) {
    float total = 0;
    for (size_t i = 0; i < N; i++)
        y[i] = total = SLOW ? total + y[i] + x[N + i] + x[2 * N + i] : total + (y[i] + x[N + i] + x[2 * N + i]);
}

void running_total(const float *x, float *y) {
    weigh(x, y);
    scan(x, y);
}
