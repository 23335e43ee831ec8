/* Seeded sparse tensors. The seed is the tensor's name, so every format and every commit gets the same one. */
#include "base/random.h"
#include "harness/tensor/entries.h"

#include <math.h>

/* Places that are drawn twice are drawn again, this many times at most. */
enum { MOST_DRAWS = 24 };

/* Each row has the same number of neighbouring columns, around the diagonal. */
static void add_band(struct coo_tensor *entries, size_t count) {
    int64_t rows = entries->sizes[0], columns = entries->sizes[1];
    int64_t width = (int64_t)fmax(1, round((double)count / (double)rows));
    for (int64_t row = 0; row < rows; row++) {
        int64_t first = row * columns / rows - width / 2;
        first = first < 0 ? 0 : first + width > columns ? columns - width : first;
        for (int64_t column = first; column < first + width; column++)
            entries_add(entries, (int32_t[MOST_DIMENSIONS]){(int32_t)row, (int32_t)column}, 0);
    }
}

static void add_scattered(struct coo_tensor *entries, size_t count, enum pattern pattern, struct random *random) {
    for (size_t draw = 0; draw < MOST_DRAWS && entries->count < count; draw++) {
        while (entries->count < count) {
            int32_t at[MOST_DIMENSIONS] = {0};
            for (size_t i = 0; i < entries->order; i++)
                at[i] = (int32_t)random_below(random, (uint64_t)entries->sizes[i]);
            /* Row r, counted from 1, gets a share of about 1/r. */
            if (pattern == PATTERN_POWER_LAW)
                at[0] =
                    (int32_t)fmin(pow((double)entries->sizes[0] + 1, random_unit(random)), (double)entries->sizes[0]) -
                    1;
            entries_add(entries, at, 0);
        }
        struct coo_tensor distinct = entries_sorted(entries, NULL);
        entries_free(entries);
        *entries = distinct;
    }
}

bool entries_generate(struct coo_tensor *entries, enum pattern pattern, size_t count, const struct arg *arg,
                      struct error *err) {
    struct random random = random_from_text(arg->name);
    double cells = 1, low = (double)arg->low, high = (double)arg->high;
    *entries = (struct coo_tensor){.order = arg->rank};
    memcpy(entries->sizes, arg->shape, sizeof entries->sizes);
    for (size_t i = 0; i < arg->rank; i++) cells *= (double)arg->shape[i];
    if ((double)count > cells)
        return fail(err, ERR_FAILED, "%s cannot have %zu nonzeros in its %.0f places", arg->name, count, cells);
    if (pattern == PATTERN_BANDED) add_band(entries, count);
    if (pattern != PATTERN_BANDED) add_scattered(entries, count, pattern, &random);
    for (size_t i = 0; i < entries->count; i++) {
        double value = low + (high - low) * random_unit(&random);
        entries->values[i] = arg->fill == FILL_CONSTANT    ? (double)arg->value
                             : arg->fill == FILL_INDEX     ? (double)i
                             : dtype_is_integer(arg->type) ? floor(value)
                                                           : value;
    }
    return true;
}
