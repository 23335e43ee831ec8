#include "harness/measure/accuracy.h"
#include "harness/measure/parts.h"
#include "harness/measure/strided.h"

#include <math.h>

/* A copy of an unchecked output only tells how far two builds differ, and must not be what exhausts the memory. */
enum { LARGEST_KEPT = 256 << 20 };

static bool is_all(const void *bytes, size_t length, unsigned char value) {
    return *(const unsigned char *)bytes == value && memcmp(bytes, (const char *)bytes + 1, length - 1) == 0;
}

/* As "c[3, 17]". */
static const char *element_name(struct arena *arena, const struct arg *arg, size_t index) {
    const char *indices = "";
    if (arg->role == ROLE_RETURN) return "the return value";
    for (size_t axis = arg->rank; axis-- > 0; index /= (size_t)arg->shape[axis])
        indices = arena_printf(arena, "%zu%s%s", index % (size_t)arg->shape[axis], *indices ? ", " : "", indices);
    return arg->rank ? arena_printf(arena, "%s[%s]", arg->name, indices) : arg->name;
}

static bool verify_gaps(const struct arg *arg, const char *place, struct error *err) {
    if (!arg->span) return true;
    SCRATCH_ARENA(arena);
    size_t bytes = arg_span_bytes(arg);
    if (!memory_check(bytes, arg->name, err)) return false;
    char *copy = memcpy(arena_alloc(&arena, bytes, 1), place, bytes);
    strided_set(arg, copy, FENCE_BYTE);
    if (is_all(copy, bytes, FENCE_BYTE)) return true;
    error_set(err, ERR_WRONG, "it wrote into the gaps between the strides of %s", arg->name);
    return fail_hint(err, "compare the strides in the suite with those that the kernel is given");
}

static bool verify_fences(const struct buffer *buffer, const char *got, struct error *err) {
    bool before = !is_all(got - FENCE_SIZE, FENCE_SIZE, FENCE_BYTE);
    if (!before && is_all(got + arg_span_bytes(buffer->arg), FENCE_SIZE, FENCE_BYTE))
        return verify_gaps(buffer->arg, got, err);
    error_set(err, ERR_WRONG, "it wrote %s of %s", before ? "before the start" : "past the end", buffer->arg->name);
    return fail_hint(err, "compare the shape and type in the suite with what the kernel assumes");
}

static bool verify_input(struct arena *arena, const struct buffer *buffer, const char *got, struct error *err) {
    if (memcmp(got, buffer->initial, arg_bytes(buffer->arg)) == 0) return true;
    size_t at = 0;
    while (at + 1 < arg_bytes(buffer->arg) && got[at] == ((const char *)buffer->initial)[at]) at++;
    error_set(err, ERR_WRONG, "it changed its input %s",
              element_name(arena, buffer->arg, at / buffer->arg->type->size));
    return fail_hint(err, "if that is meant, give %s role = \"inout\" or \"out\"", buffer->arg->name);
}

/* A few bytes of integers can equal the poison by chance; then only a check can tell. */
static bool verify_written(const struct buffer *buffer, const char *got, unsigned round, struct error *err) {
    const struct arg *arg = buffer->arg;
    if (buffer->initial || (dtype_is_integer(arg->type) && arg_bytes(arg) < 4) ||
        !is_all(got, arg_bytes(arg), pages_poison_byte(arg->type, round)))
        return true;
    error_set(err, ERR_WRONG, "it did not write its output %s", arg->name);
    return fail_hint(err, "a kernel that adds to its output needs role = \"inout\"");
}

struct tolerance {
    double relative, absolute;
    double at_zero; /* in a mostly empty output the entries have a scale, but the zeros must be exact */
};

static bool element_passes(const struct buffer *buffer, const char *got, size_t i, struct tolerance tolerance,
                           unsigned round) {
    const struct arg *arg = buffer->arg;
    long double ours = dtype_load(arg->type, got, i), theirs = dtype_load(arg->type, buffer->expected, i);
    if (ours == theirs) return true;
    long double allowed = theirs == 0 ? tolerance.at_zero : tolerance.absolute + tolerance.relative * fabsl(theirs);
    if (isfinite(theirs) && fabsl(ours - theirs) <= allowed) return true;
    /* The reference too may leave elements alone, such as a stencil's border. */
    bool skipped = pages_is_poison(arg, got, i, round), may_skip = pages_is_poison(arg, buffer->expected, i, 0);
    return skipped == may_skip && (skipped || (isnan(ours) && isnan(theirs)));
}

static bool fail_mismatch(struct arena *arena, const struct buffer *buffer, const char *got, size_t first, size_t wrong,
                          unsigned round, struct error *err) {
    const struct arg *arg = buffer->arg;
    int digits = dtype_is_integer(arg->type) ? 20 : 2 * (int)arg->type->size + 1;
    const char *ours = pages_is_poison(arg, got, first, round)
                           ? "was not written"
                           : arena_printf(arena, "is %.*Lg", digits, dtype_load(arg->type, got, first));
    const char *theirs = pages_is_poison(arg, buffer->expected, first, 0)
                             ? "it to be left alone"
                             : arena_printf(arena, "%.*Lg", digits, dtype_load(arg->type, buffer->expected, first));
    const char *extent = arg->count > 1 ? arena_printf(arena, "; %zu of %zu elements differ", wrong, arg->count) : "";
    return fail(err, ERR_WRONG, "%s %s, expected %s%s", element_name(arena, arg, first), ours, theirs, extent);
}

static bool advise_on_base(const struct dataset *data, struct error *err) {
    return data->expects_base &&
           fail_hint(err, "the expected outputs are those of %s; " ACCEPT_ADVICE, data->expects_base);
}

static bool verify_expected(struct dataset *data, struct buffer *buffer, const char *got, unsigned round,
                            struct error *err) {
    const struct arg *arg = buffer->arg;
    if (!buffer->expected) {
        if (data->keeps_outputs && !buffer->accepted && arg_bytes(arg) <= LARGEST_KEPT)
            dataset_copy_arg(data->arena, &buffer->accepted, got, arg, ERROR_IGNORED);
        return true;
    }
    if (memcmp(got, buffer->accepted ? buffer->accepted : buffer->expected, arg_bytes(arg)) == 0) {
        if (data->error.unit == 0) deviation_add(&data->error, arg, got, buffer->expected);
        return true;
    }
    struct tolerance tolerance = {.relative = data->rtol < 0 ? arg->type->rtol : data->rtol};
    tolerance.absolute = data->atol < 0 ? tolerance.relative * typical_size(arg, buffer->expected, false) : data->atol;
    tolerance.at_zero = data->atol < 0 ? tolerance.relative * typical_size(arg, buffer->expected, true) : data->atol;
    size_t wrong = 0, first = 0;
    for (size_t i = 0; i < arg->count; i++)
        if (!element_passes(buffer, got, i, tolerance, round) && wrong++ == 0) first = i;
    if (wrong) return fail_mismatch(data->arena, buffer, got, first, wrong, round, err) || advise_on_base(data, err);
    deviation_add(&data->error, arg, got, buffer->expected);
    if (!buffer->accepted) return dataset_copy_arg(data->arena, &buffer->accepted, got, arg, err);
    memcpy(buffer->accepted, got, arg_bytes(arg));
    return true;
}

static bool verify_copy(const char *base, const struct dataset *data, bool all, struct error *err) {
    for (const struct buffer *buffer = data->buffers; buffer < data->buffers + data->count; buffer++) {
        const char *got = base + buffer->offset;
        if (buffer->borrowed && !all) continue;
        if (!verify_fences(buffer, got, err)) return false;
        if (buffer->arg->role == ROLE_IN && !verify_input(data->arena, buffer, pages_elements(base, buffer), err))
            return false;
    }
    return true;
}

bool verify_untouched(const struct pages *pages, const struct dataset *data, bool all, struct error *err) {
    return verify_copy(pages->base, data, all, err) &&
           (!pages->twin_base || verify_copy(pages->twin_base, data, all, err));
}

bool verify_outputs(const struct pages *pages, struct dataset *data, unsigned round, struct error *err) {
    for (struct buffer *buffer = data->buffers; buffer < data->buffers + data->count; buffer++) {
        if (!arg_is_output(buffer->arg)) continue;
        const char *got = pages_elements(pages->base, buffer);
        if (verify_written(buffer, got, round, err) && verify_expected(data, buffer, got, round, err)) continue;
        verify_untouched(pages, data, true, err);
        return false;
    }
    return true;
}

static bool has_a_number(const struct buffer *buffer) {
    for (size_t i = 0; i < buffer->arg->count; i++)
        if (isfinite(dtype_load(buffer->arg->type, buffer->expected, i))) return true;
    return false;
}

bool verify_learn(const struct pages *pages, struct dataset *data, struct error *err) {
    for (struct buffer *buffer = data->buffers; buffer < data->buffers + data->count; buffer++) {
        const struct arg *arg = buffer->arg;
        if (!arg_is_output(arg)) continue;
        if (!dataset_copy_arg(data->arena, &buffer->expected, pages_elements(pages->base, buffer), arg, err))
            return false;
        if (has_a_number(buffer)) continue;
        error_set(err, ERR_FAILED, "all of %s is NaN or infinite, which would check nothing", arg->name);
        return fail_hint(err, "give the inputs a range in which the result is finite");
    }
    return true;
}
