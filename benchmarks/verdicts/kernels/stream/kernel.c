/* Bound by the bandwidth of memory: a triad over three arrays of 8 MB. A unit is 2,000 elements. */
#include "../sweep.h"

enum { LENGTH = 2000 };

__attribute__((noinline)) static void triad(const float *restrict a, const float *restrict b, float *restrict c) {
    for (size_t i = 0; i < LENGTH; i++) c[i] = a[i] + 3 * b[i];
}

void stream(const float *a, const float *b, float *c) {
    static size_t unit;
    for (size_t left = UNITS + extra_units; left; left--, unit = next_unit(unit, UNITS))
        triad(a + unit * LENGTH, b + unit * LENGTH, c + unit * LENGTH);
}
