/* The search for repeats at the heart of a compressor: short loops, and branches that depend on the data. */
#include "repeat.h"

enum { SLOTS = 256, SYMBOLS = 3, LONGEST = 16 };

__attribute__((noinline)) static void work(const uint8_t *in, int32_t *out) {
    uint16_t last[SLOTS] = {0};
    for (int at = 0; at < LENGTH;) {
        int length = 0, earlier = 0;
        if (at + LONGEST < LENGTH) {
            unsigned slot = ((in[at] & SYMBOLS) << 4) | ((in[at + 1] & SYMBOLS) << 2) | (in[at + 2] & SYMBOLS);
            earlier = last[slot];
            last[slot] = (uint16_t)at;
        }
        while (earlier && length < LONGEST && !((in[earlier + length] ^ in[at + length]) & SYMBOLS)) length++;
        if (length < 4) {
            out[at] = in[at];
            at++;
            continue;
        }
        for (int end = at + length; at < end; at++) out[at] = earlier - at;
    }
}
