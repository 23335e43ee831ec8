#include <stdint.h>

/* Run once for each case and never timed, so keep it plain enough to be obviously right. */
void saxpy_reference(int32_t n, float a, const float *x, const float *y, float *z) {
    for (int32_t i = 0; i < n; i++) z[i] = (float)((double)a * x[i] + y[i]);
}
