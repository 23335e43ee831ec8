/* Each kernel does its work REPEATS times and gives the same output, so 103 in place of 100 is a real 3%. */
#pragma once

#include <stdint.h>

#ifndef REPEATS
#define REPEATS 100
#endif

enum { LENGTH = 2048 };

static void work(const uint8_t *in, int32_t *out);

void kernel(const uint8_t *in, int32_t *out) {
    for (int i = 0; i < REPEATS; i++) {
        work(in, out);
        __asm__ volatile("" ::: "memory");
    }
}
