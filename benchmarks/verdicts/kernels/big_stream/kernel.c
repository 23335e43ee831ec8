/* 128 MB in all. */
#include "../stream/triad.h"

void big_stream(const float *a, const float *b, float *c) {
    sweep_triad(a, b, c, 10672);
}
