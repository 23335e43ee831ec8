#include "fir.h"

#include <stdlib.h>

struct fir {
    int width;
    float reversed[];
};

struct fir *fir_create(const float *taps, int width) {
    struct fir *fir = malloc(sizeof *fir + (size_t)width * sizeof *taps);
    if (!fir) return NULL;
    fir->width = width;
    for (int k = 0; k < width; k++) fir->reversed[k] = taps[width - 1 - k];
    return fir;
}

int fir_run(const struct fir *fir, const float *restrict x, float *restrict y, int n) {
    if (n < 0) return -1;
    for (int i = 0; i < n; i++) y[i] = 0;
    for (int k = 0; k < fir->width; k++)
        for (int i = 0; i < n; i++) y[i] += fir->reversed[k] * x[i + k];
    return 0;
}

void fir_destroy(struct fir *fir) {
    free(fir);
}
