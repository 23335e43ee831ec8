/* Results are appended to a journal, which is now checksummed whenever it is full. */
#include "../common.h"

#define N 4096UL
#define ENTRIES 32UL

static uint32_t entries[ENTRIES * N];
uint32_t journal_checksum;

NOINLINE void seal(void) {
    uint32_t hash = 0;
    for (size_t i = 0; i < ENTRIES * N; i++)
        for (int shift = 0; shift < 32; shift += 8) hash = (hash ^ (entries[i] >> shift & 255)) * 16777619;
    journal_checksum = hash;
}

NOINLINE void scramble(const uint32_t *restrict x, uint32_t *restrict y) {
    for (size_t i = 0; i < N; i++) y[i] = x[i];
    for (int round = 0; round < 96; round++)
        for (size_t i = 0; i < N; i++) y[i] = (y[i] ^ y[i] >> 7) * 2654435761U;
}

void journal(const uint32_t *x, uint32_t *y) {
    static size_t used;
    scramble(x, y);
    for (size_t i = 0; i < N; i++) entries[used * N + i] = y[i];
    used = (used + 1) % ENTRIES;
    if (SLOW && !used) seal();
}
