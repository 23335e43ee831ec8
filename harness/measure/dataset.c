#include "harness/measure/dataset.h"

#include "base/random.h"
#include "harness/measure/array_file.h"

/* The copies together stay in the first-level cache, so a call on any of them is as warm as on one. */
enum { BYTES_FOR_COPIES = 16384, MOST_COPIES = 64 };

size_t dataset_bytes(const struct function *function) {
    size_t bytes = 0;
    for (size_t i = 0; i < function->arg_count; i++) bytes += arg_bytes(&function->args[i]);
    return bytes;
}

static void fill_integers(void *data, const struct arg *arg, struct random random) {
    uint64_t last = (uint64_t)(arg->high - arg->low - 1);
    uint64_t low = arg->low < 0 ? (uint64_t)(int64_t)arg->low : (uint64_t)arg->low;
    for (size_t i = 0; i < arg->count; i++) {
        uint64_t bits = low + (last == UINT64_MAX ? random_next(&random) : random_below(&random, last + 1));
        memcpy((char *)data + i * arg->type->size, &bits, arg->type->size);
    }
}

/* A value that rounds up to `high` is replaced by `low`. */
static void fill_floats(void *data, const struct arg *arg, struct random random) {
    double low = (double)arg->low, high = (double)arg->high;
    bool single = arg->type->size == sizeof(float); /* the usual type, worth its own path */
    for (size_t i = 0; i < arg->count; i++) {
        double share = random_unit(&random), value = low * (1 - share) + high * share;
        if (single) {
            ((float *)data)[i] = (float)((float)value < high ? value : low);
            continue;
        }
        dtype_store(arg->type, data, i, value);
        if (dtype_load(arg->type, data, i) >= high) dtype_store(arg->type, data, i, low);
    }
}

static bool fill(struct arena *arena, struct buffer *buffer, struct error *err) {
    const struct arg *arg = buffer->arg;
    if (arg->fill == FILL_FILE) return array_file_read(arena, &buffer->initial, arg, arg->file, err);
    buffer->initial = arena_alloc(arena, arg->count, arg->type->size);
    if (arg->fill == FILL_RANDOM)
        (dtype_is_integer(arg->type) ? fill_integers : fill_floats)(buffer->initial, arg, random_from_text(arg->name));
    for (size_t i = 0; arg->fill != FILL_RANDOM && i < arg->count; i++)
        dtype_store(arg->type, buffer->initial, i, arg->fill == FILL_INDEX ? (long double)i : arg->value);
    return true;
}

bool dataset_fill(struct arena *arena, struct dataset *data, const struct function *function, struct error *err) {
    *data = (struct dataset){.arena = arena, .copies = 1};
    size_t in_place = 0;
    for (size_t i = 0; i < function->arg_count; i++) {
        const struct arg *arg = &function->args[i];
        if (arg->role == ROLE_SCALAR) continue;
        struct buffer *buffer = &data->buffers[data->count++];
        buffer->arg = arg;
        if (arg->role == ROLE_INOUT) in_place += arg_bytes(arg);
        if ((arg->role == ROLE_IN || arg->role == ROLE_INOUT) && !fill(arena, buffer, err)) return false;
    }
    while (in_place && data->copies < MOST_COPIES && (data->copies + 1) * in_place <= BYTES_FOR_COPIES) data->copies++;
    return true;
}

bool dataset_read_expected(struct dataset *data, struct error *err) {
    for (struct buffer *buffer = data->buffers; buffer < data->buffers + data->count; buffer++)
        if (buffer->arg->expected_file &&
            !array_file_read(data->arena, &buffer->expected, buffer->arg, buffer->arg->expected_file, err))
            return false;
    return true;
}

const struct buffer *dataset_find(const struct dataset *data, const char *name) {
    for (size_t i = 0; i < data->count; i++)
        if (text_equal(data->buffers[i].arg->name, name)) return &data->buffers[i];
    return NULL;
}
