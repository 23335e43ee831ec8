/* The ring's size need no longer be a power of two, so a remainder replaces the mask. */
#include "../common.h"

#define N 16384UL

uint32_t ring_size = 1024;

NOINLINE static void wrap(const uint32_t *position, const float *ring, float *y) {
    uint32_t size = ring_size;
    for (size_t i = 0; i < N; i++) y[i] = ring[SLOW ? position[i] % size : position[i] & (size - 1)];
}

NOINLINE static void smooth(float *y) {
    for (size_t i = 1; i < N; i++) y[i] = 0.5F * y[i - 1] + y[i];
}

void ring_lookup(const uint32_t *position, const float *ring, float *y) {
    wrap(position, ring, y);
    smooth(y);
}
