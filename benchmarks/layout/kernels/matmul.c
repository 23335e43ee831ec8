/* A product of two small matrices, whose inner loop is short. */
#include "repeat.h"

enum { SIZE = 14 };

__attribute__((noinline)) static void work(const uint8_t *in, int32_t *out) {
    const uint8_t *left = in, *right = in + LENGTH / 2;
    for (int i = SIZE * SIZE; i < LENGTH; i++) out[i] = 0;
    for (int i = 0; i < SIZE; i++)
        for (int j = 0; j < SIZE; j++) {
            int32_t sum = 0;
            for (int k = 0; k < SIZE; k++) sum += left[i * SIZE + k] * right[k * SIZE + j];
            out[i * SIZE + j] = sum;
        }
}
