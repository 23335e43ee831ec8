#include <stddef.h>

void reference(const float *a, const float *b, float *c) {
    for (size_t i = 0; i < 1000; i++)
        for (size_t j = 0; j < 64; j++) {
            double sum = 0;
            for (size_t k = 0; k < 64; k++) sum += (double)a[i * 64 + k] * b[k * 64 + j];
            c[i * 64 + j] = (float)sum;
        }
}
