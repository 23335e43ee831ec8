/* What each kernel must compute. TVM compiles its shapes in, so the size comes as the macro SIZE here too. */
#include <stddef.h>

void add_reference(const float *a, const float *b, float *c) {
    for (size_t i = 0; i < SIZE; i++) c[i] = a[i] + b[i];
}

/* Sums a row of c at a time, so that b is read in order: this runs for every case. */
void matmul_reference(const float *a, const float *b, float *c) {
    for (size_t i = 0; i < SIZE; i++) {
        double row[SIZE] = {0};
        for (size_t k = 0; k < SIZE; k++) {
            for (size_t j = 0; j < SIZE; j++) row[j] += (double)a[i * SIZE + k] * b[k * SIZE + j];
        }
        for (size_t j = 0; j < SIZE; j++) c[i * SIZE + j] = (float)row[j];
    }
}
