#include "harness/code/range.h"

#include <stdlib.h>

static int64_t common_divisor(int64_t a, int64_t b) {
    while (b) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static bool is_finite(int64_t end) {
    return end > -UNBOUNDED && end < UNBOUNDED;
}

/* A number that is too large to follow may have wrapped around, and so may be any. */
static struct int_range checked_range(int64_t low, int64_t high, int64_t stride) {
    if (low >= UNBOUNDED || high <= -UNBOUNDED || stride >= UNBOUNDED) return ANY_NUMBER;
    return (struct int_range){greatest_of(low, -UNBOUNDED), least_of(high, UNBOUNDED),
                              low == high ? 0 : greatest_of(stride, 1)};
}

struct int_range range_of(int64_t number) {
    return checked_range(number, number, 0);
}

struct int_range range_of_bits(unsigned bits) {
    return bits >= 63 ? ANY_NUMBER : checked_range(0, ((int64_t)1 << bits) - 1, 1);
}

struct int_range range_add(struct int_range a, struct int_range b) {
    return checked_range(is_finite(a.low) && is_finite(b.low) ? a.low + b.low : -UNBOUNDED,
                         is_finite(a.high) && is_finite(b.high) ? a.high + b.high : UNBOUNDED,
                         common_divisor(a.stride, b.stride));
}

struct int_range range_multiply(struct int_range a, int64_t factor) {
    enum { LARGEST_FACTOR = 1 << 20 };
    if (factor < -LARGEST_FACTOR || factor > LARGEST_FACTOR) return ANY_NUMBER;
    int64_t first = a.low * factor, second = a.high * factor;
    return checked_range(least_of(first, second), greatest_of(first, second), a.stride * llabs(factor));
}

/* A number from which the others are whole strides apart. False if both ends are infinite. */
static bool find_phase(struct int_range a, int64_t *phase) {
    *phase = is_finite(a.low) ? a.low : a.high;
    return is_finite(*phase);
}

struct int_range range_join(struct int_range a, struct int_range b) {
    int64_t first = 0, second = 0, stride = common_divisor(a.stride, b.stride);
    if (find_phase(a, &first) && find_phase(b, &second)) stride = common_divisor(stride, llabs(first - second));
    return checked_range(least_of(a.low, b.low), greatest_of(a.high, b.high), stride);
}

static int64_t round_down(int64_t number, int64_t phase, int64_t stride) {
    return is_finite(number) ? number - ((number - phase) % stride + stride) % stride : number;
}

static int64_t round_up(int64_t number, int64_t phase, int64_t stride) {
    return -round_down(-number, -phase, stride);
}

struct int_range range_limit(struct int_range a, int64_t low, int64_t high) {
    int64_t phase = 0, stride = find_phase(a, &phase) ? greatest_of(a.stride, 1) : 1;
    low = round_up(greatest_of(low, a.low), phase, stride);
    high = round_down(least_of(high, a.high), phase, stride);
    return low <= high ? checked_range(low, high, stride) : a;
}

struct int_range range_widen(struct int_range old, struct int_range grown, int64_t goal) {
    int64_t phase = 0, low = grown.low, high = grown.high;
    if (!find_phase(grown, &phase) || !grown.stride) return grown;
    if (high > old.high) high = is_finite(goal) && goal >= high ? round_down(goal, phase, grown.stride) : UNBOUNDED;
    if (low < old.low) low = is_finite(goal) && goal <= low ? round_up(goal, phase, grown.stride) : -UNBOUNDED;
    return checked_range(low, high, grown.stride);
}
