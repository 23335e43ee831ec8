#include <stddef.h>
#include <stdint.h>

void reference(const int32_t *column, const float *value, const float *x, float *y) {
    for (size_t row = 0; row < 16000; row++) {
        double sum = 0;
        for (size_t i = row * 16; i < row * 16 + 16; i++) sum += (double)value[i] * x[column[i]];
        y[row] = (float)sum;
    }
}
