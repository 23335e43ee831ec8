/* The integers that a register may hold: those from `low` to `high`, `stride` apart from each end that is finite. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* An end this far from 0 is infinite. No address in a library comes near it. */
#define UNBOUNDED ((int64_t)1 << 40)

struct int_range {
    int64_t low, high;
    int64_t stride; /* 0 for a single number */
};

#define ANY_NUMBER ((struct int_range){-UNBOUNDED, UNBOUNDED, 1})

struct int_range range_of(int64_t number);
/* All unsigned numbers of that many bits; any number for 64. */
struct int_range range_of_bits(unsigned bits);
struct int_range range_add(struct int_range a, struct int_range b);
struct int_range range_multiply(struct int_range a, int64_t factor);
/* Holds both. */
struct int_range range_join(struct int_range a, struct int_range b);
/* The part of `a` from `low` to `high`; all of `a` if that would be empty. */
struct int_range range_limit(struct int_range a, int64_t low, int64_t high);
/* Moves each end in which `grown` exceeds `old` out to `goal` if that lies beyond it, and else to infinity. */
struct int_range range_widen(struct int_range old, struct int_range grown, int64_t goal);

static inline bool range_is_finite(struct int_range a) {
    return a.low > -UNBOUNDED && a.high < UNBOUNDED;
}

/* Whether all are unsigned numbers of that many bits, below 64. */
static inline bool range_fits(struct int_range a, unsigned bits) {
    return a.low >= 0 && a.high < UNBOUNDED && a.high >> bits == 0;
}

static inline int64_t least_of(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t greatest_of(int64_t a, int64_t b) {
    return a > b ? a : b;
}
