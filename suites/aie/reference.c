#include <stdint.h>

enum { INVOCATIONS = 4, LENGTH = 1024, SIDE = 64 };

void scale_int32(const int32_t *a, const int32_t *factor, int32_t *c) {
    for (int i = 0; i < INVOCATIONS * LENGTH; i++) c[i] = a[i] * *factor;
}

void scale_int16(const int16_t *a, const int32_t *factor, int16_t *c) {
    for (int i = 0; i < INVOCATIONS * LENGTH; i++) c[i] = (int16_t)(a[i] * *factor);
}

void matmul_int16(const int16_t (*a)[SIDE][SIDE], const int16_t (*b)[SIDE][SIDE], int16_t (*c)[SIDE][SIDE]) {
    for (int n = 0; n < INVOCATIONS; n++)
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < SIDE; j++) {
                int32_t sum = 0;
                for (int k = 0; k < SIDE; k++) sum += a[n][i][k] * b[n][k][j];
                c[n][i][j] = (int16_t)sum;
            }
}
