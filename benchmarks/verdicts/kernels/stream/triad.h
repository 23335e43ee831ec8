/* Bound by the bandwidth of memory: a triad over three arrays. A unit is `length` elements. */
#pragma once

#include "../sweep.h"

__attribute__((noinline)) static void triad(const float *restrict a, const float *restrict b, float *restrict c,
                                            size_t length) {
    for (size_t i = 0; i < length; i++) c[i] = a[i] + 3 * b[i];
}

static inline void sweep_triad(const float *a, const float *b, float *c, size_t length) {
    static size_t unit;
    for (size_t left = with_extra(UNITS); left; left--, unit = next_unit(unit, UNITS))
        triad(a + unit * length, b + unit * length, c + unit * length, length);
}
