/* What the schedule must compute, for matrices of SIZE by SIZE. */
#include <stddef.h>

void matmul_reference(const float *a, const float *b, float *c) {
    for (size_t i = 0; i < SIZE; i++) {
        double row[SIZE] = {0};
        for (size_t k = 0; k < SIZE; k++) {
            for (size_t j = 0; j < SIZE; j++) row[j] += (double)a[i * SIZE + k] * b[k * SIZE + j];
        }
        for (size_t j = 0; j < SIZE; j++) c[i * SIZE + j] = (float)row[j];
    }
}
