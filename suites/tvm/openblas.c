/* The yardstick for the TVM schedules. The harness sets OpenBLAS's thread count. */
#include <cblas.h>

void matmul_openblas(const float *a, const float *b, float *c) {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, a, N, b, N, 0, c, N);
}
