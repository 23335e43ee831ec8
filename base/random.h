/* A seeded generator (SplitMix64) that gives the same numbers on every machine. Not for secrets. */
#pragma once

#include <stdint.h>

struct random {
    uint64_t state;
};

struct random random_from_text(const char *seed);

static inline uint64_t random_next(struct random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* In [0, 1). */
static inline double random_unit(struct random *random) {
    return (double)(int64_t)(random_next(random) >> 11) * 0x1p-53;
}

/* In [0, limit). */
static inline uint64_t random_below(struct random *random, uint64_t limit) {
    return random_next(random) % limit;
}
