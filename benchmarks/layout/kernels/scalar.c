/* A loop of three lines, which takes one cycle or two by whether it crosses a cache line. */
#include "repeat.h"

__attribute__((noinline)) static void work(const uint8_t *in, int32_t *out) {
    for (int i = 0; i < LENGTH; i++) {
        out[i] = in[i] + 7;
        __asm__ volatile("" ::: "memory");
    }
}
