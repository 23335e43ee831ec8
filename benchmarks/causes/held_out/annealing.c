/* The floor of a falling temperature is lowered from a normal number to a subnormal one. */
#include "../common.h"

#define N 8192UL
#define FLOOR (SLOW ? 1e-41F : 1e-30F)

NOINLINE static void cool(const float *rate, float *y) {
    float temperature = 1;
    for (size_t i = 0; i < N; i++) {
        temperature /= rate[i];
        y[i] = temperature = temperature > FLOOR ? temperature : FLOOR;
    }
}

void annealing(const float *rate, float *y) {
    cool(rate, y);
    for (size_t i = 0; i < N; i++) y[i] += rate[i];
}
