/* A debugging check of the indices is left switched on. */
#include "../common.h"

#define N 32768UL
#define BINS 256UL

NOINLINE size_t count_out_of_range(const int32_t *index) {
    size_t count = 0;
    for (size_t i = 0; i < N; i++) count += (size_t)index[i] >= BINS;
    return count;
}

NOINLINE void accumulate(const int32_t *index, const float *weight, float *bins) {
    for (size_t i = 0; i < N; i++) bins[index[i]] += weight[i];
}

void histogram(const int32_t *index, const float *weight, float *bins) {
    for (size_t i = 0; i < BINS; i++) bins[i] = 0;
    if (SLOW && count_out_of_range(index)) return;
    accumulate(index, weight, bins);
}
