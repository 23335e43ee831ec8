/* A finite impulse response filter. */
#pragma once

struct fir;

/* NULL if there is no memory. */
struct fir *fir_create(const float *taps, int width);
/* Writes n outputs from n + width - 1 inputs. Returns 0, or -1 for a negative n. */
int fir_run(const struct fir *fir, const float *restrict x, float *restrict y, int n);
void fir_destroy(struct fir *fir);
