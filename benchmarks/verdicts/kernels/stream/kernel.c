/* 24 MB in all. */
#include "triad.h"

void stream(const float *a, const float *b, float *c) {
    sweep_triad(a, b, c, 2000);
}
