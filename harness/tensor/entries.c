#include "harness/tensor/entries.h"

#include <stdlib.h>

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

static void reserve(struct coo_tensor *entries, size_t capacity) {
    entries->capacity = capacity;
    entries->coordinates = checked(reallocarray(entries->coordinates, capacity * entries->order + 1, sizeof(int32_t)));
    entries->values = checked(reallocarray(entries->values, capacity + 1, sizeof(double)));
}

void entries_add(struct coo_tensor *entries, const int32_t *coordinates, double value) {
    if (entries->count == entries->capacity) reserve(entries, entries->capacity * 2 + 64);
    for (size_t i = 0; i < entries->order; i++)
        entries->coordinates[entries->count * entries->order + i] = coordinates[i];
    entries->values[entries->count++] = value;
}

void entries_free(struct coo_tensor *entries) {
    free(entries->coordinates);
    free(entries->values);
    *entries = (struct coo_tensor){0};
}

static int compare(const int32_t *a, const int32_t *b, size_t order) {
    for (size_t i = 0; i < order; i++)
        if (a[i] != b[i]) return a[i] < b[i] ? -1 : 1;
    return 0;
}

static bool is_sorted(const struct coo_tensor *entries) {
    for (size_t i = 1; i < entries->count; i++)
        if (compare(entries_at(entries, i - 1), entries_at(entries, i), entries->order) > 0) return false;
    return true;
}

/* One stable pass of a radix sort. */
static void distribute(struct coo_tensor *to, const struct coo_tensor *from, size_t mode, unsigned shift) {
    size_t starts[DIGITS + 1] = {0}, order = from->order;
    for (size_t i = 0; i < from->count; i++) starts[(entries_at(from, i)[mode] >> shift) % DIGITS + 1]++;
    for (size_t digit = 0; digit < DIGITS; digit++) starts[digit + 1] += starts[digit];
    for (size_t i = 0; i < from->count; i++) {
        size_t place = starts[(entries_at(from, i)[mode] >> shift) % DIGITS]++;
        for (size_t j = 0; j < order; j++) to->coordinates[place * order + j] = entries_at(from, i)[j];
        to->values[place] = from->values[i];
    }
}

static void sort(struct coo_tensor *entries) {
    struct coo_tensor other = *entries;
    other.coordinates = NULL;
    other.values = NULL;
    reserve(&other, entries->count);
    for (size_t mode = entries->order; mode-- > 0;) {
        for (unsigned shift = 0; (entries->sizes[mode] - 1) >> shift > 0; shift += DIGIT_BITS) {
            struct coo_tensor from = *entries;
            distribute(&other, &from, mode, shift);
            *entries = other;
            other = from;
        }
    }
    entries_free(&other);
}

static void sum_equals(struct coo_tensor *entries) {
    size_t count = entries->count;
    entries->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i && !compare(entries_at(entries, entries->count - 1), entries_at(entries, i), entries->order))
            entries->values[entries->count - 1] += entries->values[i];
        else
            entries_add(entries, entries_at(entries, i), entries->values[i]);
    }
}

struct coo_tensor entries_sorted(const struct coo_tensor *entries, const size_t *modes) {
    struct coo_tensor sorted = {.order = entries->order};
    reserve(&sorted, entries->count);
    for (size_t i = 0; i < sorted.order; i++) sorted.sizes[i] = entries->sizes[modes ? modes[i] : i];
    for (size_t i = 0; i < entries->count; i++) {
        int32_t moved[MOST_DIMENSIONS] = {0};
        for (size_t j = 0; j < sorted.order; j++) moved[j] = entries_at(entries, i)[modes ? modes[j] : j];
        entries_add(&sorted, moved, entries->values[i]);
    }
    if (!is_sorted(&sorted)) sort(&sorted);
    sum_equals(&sorted);
    return sorted;
}

struct coo_tensor entries_of_buffer(const struct arg *arg, const void *elements) {
    struct coo_tensor entries = {.order = arg->rank};
    int32_t at[MOST_DIMENSIONS] = {0};
    memcpy(entries.sizes, arg->shape, sizeof entries.sizes);
    for (size_t i = 0; i < arg->count; i++) {
        double value = (double)dtype_load(arg->type, elements, i);
        if (value != 0) entries_add(&entries, at, value);
        for (size_t mode = arg->rank; mode-- > 0 && ++at[mode] == arg->shape[mode];) at[mode] = 0;
    }
    return entries;
}
