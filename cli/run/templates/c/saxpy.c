#include <stdint.h>

void saxpy(int32_t n, float a, const float *restrict x, const float *restrict y, float *restrict z) {
    for (int32_t i = 0; i < n; i++) z[i] = a * x[i] + y[i];
}
