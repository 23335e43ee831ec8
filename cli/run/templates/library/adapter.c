/* From the suite's arguments to the library's functions. The set-up gets all of them but the handle. */
#include "fir.h"

void *filter_setup(int n, int width, const float *taps, const float *x, const float *y) {
    (void)n, (void)x, (void)y;
    return fir_create(taps, width);
}

int filter(void *fir, int n, int width, const float *taps, const float *x, float *y) {
    (void)width, (void)taps;
    return fir_run(fir, x, y, n);
}

void filter_teardown(void *fir) {
    fir_destroy(fir);
}
