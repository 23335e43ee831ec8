/* Sums 16 MB eight times, one block at a time, in an order that no prefetcher follows. The block's size, a power of
 * two, decides which cache holds it. */
#include "../work.h"

#include <stddef.h>
#include <stdint.h>

enum { LENGTH = 4 << 20, PASSES = 8, ODD_STRIDE = 648391 };

__attribute__((noinline)) static uint32_t sum(const uint32_t *x, size_t count, uint32_t total) {
    for (size_t i = 0; i < count; i++) total = total * 3 + x[i * ODD_STRIDE & (count - 1)];
    return total;
}

void blocked(const uint32_t *x, uint32_t *total) {
    *total = 0;
    for (size_t first = 0; first < LENGTH; first += work.block)
        for (size_t pass = 0; pass < PASSES; pass++) *total = sum(x + first, work.block, *total);
}
