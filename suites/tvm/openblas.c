/* The yardstick for the TVM schedules. The harness sets OpenBLAS's thread count. */
#include <cblas.h>

void matmul_openblas(const float *a, const float *b, float *c) {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, SIZE, SIZE, SIZE, 1, a, SIZE, b, SIZE, 0, c, SIZE);
}
