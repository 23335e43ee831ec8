/* A compaction without branches is rewritten with an `if`, which random data takes half of the time. */
#include "../common.h"

#define N 262144UL

NOINLINE static size_t keep_large(const float *x, float *y) {
    size_t kept = 0;
    for (size_t i = 0; i < N; i++) {
#if SLOW
        if (x[i] > 0.5F) y[kept++] = x[i];
#else
        y[kept] = x[i];
        kept += x[i] > 0.5F;
#endif
    }
    return kept;
}

void prune(const float *x, float *y) {
    for (size_t i = keep_large(x, y); i < N; i++) y[i] = 0;
}
