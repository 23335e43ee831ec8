/* The compute kernel on two threads. Each has a ring of its own, so `work.extra` must be even. */
#include "../compute/row.h"
#include "../sweep.h"

enum { THREADS = 2, SHARE = UNITS / THREADS };

void threads(const float *a, const float *b, float *c) {
    static size_t start;
    size_t count = with_extra(SHARE);
#pragma omp parallel for schedule(static)
    for (size_t first = 0; first < UNITS; first += SHARE)
        for (size_t left = count, unit = start; left; left--, unit = next_unit(unit, SHARE))
            multiply_row(a + (first + unit) * WIDTH, b, c + (first + unit) * WIDTH);
    start = (start + count) % SHARE;
}
