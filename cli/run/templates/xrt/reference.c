#include <stdint.h>

void scale_reference(const int16_t *a, const int32_t *factor, int16_t *c) {
    for (int i = 0; i < 4096; i++) c[i] = (int16_t)(a[i] * *factor);
}
