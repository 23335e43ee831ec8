/* A profiling hook asks the kernel for the thread's resource usage after each tile. */
#include "../common.h"

#include <sys/resource.h>

#define TILES 64UL
#define TILE 2048UL

long profiled_faults;

NOINLINE static void record_usage(void) {
    struct rusage usage;
    if (SLOW && getrusage(RUSAGE_SELF, &usage) == 0) profiled_faults = usage.ru_minflt;
}

NOINLINE static void cube_tile(const float *restrict x, float *restrict y) {
    for (size_t i = 0; i < TILE; i++) y[i] = x[i] * x[i] * x[i];
}

void profiled(const float *x, float *y) {
    for (size_t tile = 0; tile < TILES; tile++) {
        cube_tile(x + tile * TILE, y + tile * TILE);
        record_usage();
    }
}
