/* Tensor formats and index notation. An expression has the same value whether its operands are dense or sparse. */
#include "harness/tensor/notation.h"
#include "base/random.h"
#include "harness/tensor/entries.h"
#include "harness/tensor/problem.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>

/* The evaluation takes 2^indices steps. */
enum { MOST_EVALUATED_INDICES = 6 };

static bool read_format(struct arena *arena, const char *text, size_t order) {
    struct tensor_format format, again;
    struct packed_array arrays[MOST_PACKED_ARRAYS];
    struct coo_tensor entries = {.order = order, .sizes = {2, 3, 2, 3}};
    struct error err = {0};
    size_t count = 0;
    double sum = 0;
    if (!format_parse(arena, &format, text, order, &err)) return fuzz_refused(&err, ERR_INPUT);
    require_ok(format_parse(arena, &again, format_text(arena, &format), order, &err), &err);
    require_same(format_text(arena, &format), format_text(arena, &again));
    for (int32_t i = 0; i < 7; i++) entries_add(&entries, (int32_t[MOST_DIMENSIONS]){i % 2, i % 3, i / 4, i / 3}, 1);
    require_ok(format_pack(arena, arrays, &count, &format, &entries, dtype_find("float64"), &err), &err);
    for (size_t i = 0; i < arrays[count - 1].count; i++) sum += ((const double *)arrays[count - 1].elements)[i];
    require(sum == 7);
    entries_free(&entries);
    return true;
}

/* The tensors whose bit is set in `sparse` are given as entries. */
static long double *result_of(struct arena *arena, const struct notation *notation, unsigned sparse) {
    static const int64_t sizes[MOST_INDICES] = {2, 2, 2, 2, 2, 2};
    struct evaluation evaluation = {notation, sizes,
                                    .dense = arena_alloc(arena, 1 << MOST_EVALUATED_INDICES, sizeof(long double))};
    struct coo_tensor entries[MOST_TENSORS] = {{0}};
    struct error err;
    for (size_t i = 1; i < notation->tensors.count; i++) {
        struct random random = random_from_text(notation->tensors.items[i]);
        struct arg arg = {.type = dtype_find(i % 3 ? "float64" : "int32")};
        problem_shape(&arg, notation, i, sizes);
        void *elements = arena_alloc(arena, arg.count, arg.type->size);
        for (size_t j = 0; j < arg.count; j++) dtype_store(arg.type, elements, j, random_below(&random, 3));
        entries[i] = entries_of_buffer(&arg, elements);
        evaluation.values[i] = (struct tensor_value){arg.type, sparse >> i & 1 ? NULL : elements, &entries[i]};
    }
    require_ok(evaluate(&evaluation, &err), &err);
    for (size_t i = 0; i < MOST_TENSORS; i++) entries_free(&entries[i]);
    return evaluation.dense;
}

/* Where a division or a huge constant makes a factor infinite, a product with a missing entry is rightly no NaN. */
static bool stays_finite(const struct notation *notation) {
    for (size_t i = 0; i < notation->node_count; i++)
        if (notation->nodes[i].kind == NODE_DIVIDE || fabs(notation->nodes[i].constant) > 9 ||
            notation->nodes[i].constant != floor(notation->nodes[i].constant))
            return false;
    return notation->node_count < 30;
}

bool fuzz_notation(struct arena *arena, const char *data, size_t length) {
    struct notation notation;
    struct error err = {0};
    bool is_format = false;
    for (size_t order = 1; order <= 4; order++) is_format |= read_format(arena, data, order);
    if (!notation_parse(arena, &notation, data, &err)) return is_format || fuzz_refused(&err, ERR_INPUT);
    if (notation.indices.count > MOST_EVALUATED_INDICES) return true;
    const long double *dense = result_of(arena, &notation, 0), *sparse = result_of(arena, &notation, ~0U);
    const long double *mixed = result_of(arena, &notation, (unsigned)length);
    for (size_t i = 0; stays_finite(&notation) && i < 1 << MOST_EVALUATED_INDICES; i++)
        require(dense[i] == sparse[i] && dense[i] == mixed[i]);
    return true;
}
