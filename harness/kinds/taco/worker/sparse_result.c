#include "harness/kinds/taco/worker/tensor.h"

static int32_t place_of(const struct sparse_result *result, const int32_t *at) {
    size_t order = (size_t)result->tensor->order;
    for (size_t low = 0, high = result->listed_count; low < high;) {
        size_t middle = (low + high) / 2, level = 0;
        const int32_t *listed = result->coordinates + middle * order;
        while (level < order && listed[level] == at[level]) level++;
        if (level == order) return (int32_t)middle;
        if (listed[level] < at[level])
            low = middle + 1;
        else
            high = middle;
    }
    return -1;
}

static void walk(struct sparse_result *result, int32_t *at, int32_t level, int32_t parent) {
    const struct taco_tensor *tensor = result->tensor;
    if (level == tensor->order) {
        result->places[parent] = place_of(result, at);
        return;
    }
    char kind = result->levels[level];
    int32_t size = tensor->dimensions[tensor->modes[level]], *const *arrays = tensor->indices[level];
    bool compressed = kind == 's' || kind == 'u';
    int32_t first = compressed ? arrays[0][parent] : kind == 'd' ? parent * size : parent;
    int32_t end = compressed ? arrays[0][parent + 1] : first + (kind == 'd' ? size : 1);
    for (int32_t position = first; position < end; position++) {
        at[level] = kind == 'd' ? position - first : arrays[1][position];
        walk(result, at, level + 1, position);
    }
}

void sparse_result_open(struct arena *arena, struct sparse_result *result) {
    const struct taco_tensor *tensor = result->tensor;
    size_t count = 1;
    for (int32_t level = 0; level < tensor->order; level++) {
        if (result->levels[level] == 'd') count *= (size_t)tensor->dimensions[tensor->modes[level]];
        if (strchr("su", result->levels[level])) count = (size_t)tensor->indices[level][0][count];
    }
    result->stored_count = count;
    result->places = arena_alloc(arena, count + 1, sizeof *result->places);
    walk(result, (int32_t[MOST_DIMENSIONS]){0}, 0, 0);
}

static bool is_poison(const struct sparse_result *result) {
    size_t length = result->listed_count * result->type->size;
    return *result->listed && memcmp(result->listed, result->listed + 1, length - 1) == 0;
}

/* Copying before every batch would disturb the caches, so it is done only where a check will follow. */
void sparse_result_put(struct sparse_result *result) {
    if (result->awaited || !is_poison(result)) return;
    memset(result->tensor->values, *result->listed, result->stored_count * result->type->size);
    result->awaited = true;
}

bool sparse_result_get(struct sparse_result *result, struct error *err) {
    size_t size = result->type->size;
    if (!result->awaited) return true;
    result->awaited = false;
    memset(result->listed, 0, result->listed_count * size);
    for (size_t i = 0; i < result->stored_count; i++) {
        long double value = dtype_load(result->type, result->tensor->values, i);
        if (result->places[i] < 0 && value != 0)
            return fail(err, ERR_WRONG, "value %zu of its sparse result is %Lg, where the expression gives no entry", i,
                        value);
        if (result->places[i] < 0) continue;
        size_t place = (size_t)result->places[i];
        dtype_store(result->type, result->listed, place, value + dtype_load(result->type, result->listed, place));
    }
    return true;
}
