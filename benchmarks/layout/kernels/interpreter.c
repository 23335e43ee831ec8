/* An interpreter's loop: a jump table, and a call through the PLT. */
#include "repeat.h"

__attribute__((noinline)) uint32_t mix(uint32_t value) {
    return value * 5 + 1;
}

__attribute__((noinline)) static void work(const uint8_t *in, int32_t *out) {
    uint32_t value = 1;
    for (int i = 0; i < LENGTH; i++) {
        switch (i % 8) {
        case 0: value += in[i]; break;
        case 1: value ^= 0x55; break;
        case 2: value = mix(value); break;
        case 3: value >>= 1; break;
        case 4: value -= in[i]; break;
        case 5: value |= 2; break;
        case 6: value = ~value; break;
        default: value *= 3;
        }
        out[i] = (int32_t)(value & 0xffff);
    }
}
