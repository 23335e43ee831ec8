/* What each kernel must compute. TVM compiles its shapes in, so the size comes as the macro N here too. */
#include <stddef.h>

void add_reference(const float *a, const float *b, float *c) {
    for (size_t i = 0; i < N; i++) c[i] = a[i] + b[i];
}

/* Sums a row of c at a time, so that b is read in order: this runs for every case. */
void matmul_reference(const float *a, const float *b, float *c) {
    for (size_t i = 0; i < N; i++) {
        double row[N] = {0};
        for (size_t k = 0; k < N; k++) {
            for (size_t j = 0; j < N; j++) row[j] += (double)a[i * N + k] * b[k * N + j];
        }
        for (size_t j = 0; j < N; j++) c[i * N + j] = (float)row[j];
    }
}
