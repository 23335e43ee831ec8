/* The workspace is mapped for each call instead of once, so each call faults its pages in. */
#include "../common.h"

#include <sys/mman.h>

#define N 32768UL
#define TAPS 4UL
#define BYTES (N * TAPS * sizeof(float))

NOINLINE static void copy_windows(const float *restrict x, float *restrict windows) {
    for (size_t k = 0; k < TAPS; k++)
        for (size_t i = 0; i < N; i++) windows[k * N + i] = 0.25F * x[i + k];
}

NOINLINE static void sum_windows(const float *restrict windows, float *restrict y) {
    for (size_t i = 0; i < N; i++) y[i] = windows[i] + windows[N + i] + windows[2 * N + i] + windows[3 * N + i];
}

void unfold(const float *x, float *y) {
    static float *windows;
    if (SLOW || !windows) windows = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    copy_windows(x, windows);
    sum_windows(windows, y);
    if (SLOW) munmap(windows, BYTES);
}
