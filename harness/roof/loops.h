/* The loops that find a CPU's limits. They are assembly, so no build type, sanitizer or compiler can slow them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum precision { FLOAT32, FLOAT64, PRECISION_COUNT };

/* What a pass does to four streams of float32, a to d. Which moves most bytes differs from level to level. */
enum pattern {
    PATTERN_READ,   /* loads all four */
    PATTERN_ADD,    /* b += a, d += c */
    PATTERN_DOUBLE, /* a += a, and so on */
    PATTERN_COUNT
};

enum { STREAMS = 4, STREAM_UNIT = 512, MOST_VECTOR_BYTES = 256, MOST_SUMS = 24, MOST_VECTOR_UNITS = 4 };

/* Adds the square of the vector `factor` to each of the vectors `sums`, `rounds` times; at least once. */
typedef void multiply_add_loop(void *sums, const void *factor, uint64_t rounds);
/* Passes over `length` bytes of each stream, a positive multiple of STREAM_UNIT, `times` times; at least once.
 * The streams start `stride` bytes apart. */
typedef void stream_loop(void *start, size_t stride, size_t length, uint64_t times);

struct vector_unit {
    const char *name;
    size_t bytes; /* of a vector */
    size_t sums;  /* independent ones: enough to fill every pipeline */
    multiply_add_loop *multiply_add[PRECISION_COUNT];
    stream_loop *stream[PATTERN_COUNT];
};

/* Those that this CPU and its operating system support, widest first. Returns their count, at least 1. */
size_t vector_units(struct vector_unit units[MOST_VECTOR_UNITS]);

static inline double flops_per_round(const struct vector_unit *unit, enum precision precision) {
    size_t lanes = unit->bytes / (precision == FLOAT32 ? sizeof(float) : sizeof(double));
    return (double)(2 * lanes * unit->sums);
}

/* Loaded and stored, for each byte of a stream. */
static inline double bytes_moved(enum pattern pattern) {
    return pattern == PATTERN_READ ? STREAMS : pattern == PATTERN_ADD ? 1.5 * STREAMS : 2 * STREAMS;
}
