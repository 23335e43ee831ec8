/* It has the kernel's arguments. This file defines no set-up, so the handle is NULL. */
void filter_reference(void *unused, int n, int width, const float *taps, const float *x, float *y) {
    (void)unused;
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int k = 0; k < width; k++) sum += (double)taps[k] * x[i + width - 1 - k];
        y[i] = (float)sum;
    }
}
