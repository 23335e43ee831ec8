#include <stddef.h>

void reference(const float *a, const float *b, float *c) {
    for (size_t i = 0; i < 2000000; i++) c[i] = (float)(a[i] + 3.0 * b[i]);
}
