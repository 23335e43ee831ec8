/* The cached step behind problem_solve(). Its facts are "sizes", and "arrays": for each tensor, the [suffix, type,
 * count] of each file that was written for it. */
#include "harness/measure/solve.h"
#include "harness/measure/dataset.h"
#include "harness/tensor/notation.h"

#include <errno.h>

struct solving {
    struct making *making;
    struct problem problem; /* these two start as given, with paths resolved */
    struct arg args[MOST_TENSORS];
    struct coo_tensor entries[MOST_TENSORS];
    struct evaluation evaluation;
};

static bool has_own_source(const struct operand *operand, const struct arg *arg) {
    return !arg->given && (operand->file || operand->nonzeros);
}

static const char *array_path(struct arena *arena, const char *folder, const struct arg *arg, size_t tensor,
                              const char *suffix) {
    return arena_printf(arena, "%s/%zu-%s%s", folder, tensor, arg->type->name, suffix);
}

/* A vector is often saved as a matrix of one row or one column. */
static void squeeze(struct coo_tensor *entries) {
    size_t mode = entries->sizes[0] == 1;
    for (size_t i = 0; i < entries->count; i++) entries->coordinates[i] = entries->coordinates[2 * i + mode];
    entries->sizes[0] = entries->sizes[mode];
    entries->order = 1;
}

static bool read_file(struct solving *solving, size_t tensor, struct error *err) {
    const char *path = solving->problem.operands[tensor].file;
    struct coo_tensor *entries = &solving->entries[tensor];
    size_t order = solving->problem.notation.first[tensor].order;
    FILE *file = fopen(path, "re");
    if (!file) return fail(err, ERR_FAILED, "cannot read %s: %s", path, strerror(errno));
    strings_push(solving->making->arena, &solving->making->inputs, path);
    bool ok = entries_read(entries, file, path, err);
    fclose(file);
    if (ok && order == 1 && entries->order == 2 && (entries->sizes[0] == 1 || entries->sizes[1] == 1)) squeeze(entries);
    return ok && (entries->order == order || fail(err, ERR_FAILED, "%s has %zu dimensions, but %s has %zu indices",
                                                  path, entries->order, solving->args[tensor].name, order));
}

/* A size that is declared, in the suite or in a file, must be the same everywhere and hold all coordinates. */
static bool settle_size(struct solving *solving, size_t index, struct error *err) {
    const struct notation *notation = &solving->problem.notation;
    int64_t *size = &solving->problem.sizes[index], least = 0;
    for (const struct node *node = notation->nodes; node < notation->nodes + notation->node_count; node++) {
        const struct coo_tensor *entries = &solving->entries[node->access.tensor];
        for (size_t mode = 0; node->kind == NODE_ACCESS && mode < entries->order; mode++) {
            if (node->access.indices[mode] != index) continue;
            if (entries->sizes[mode] > least) least = entries->sizes[mode];
            if (!entries->sizes_are_least && !*size) *size = entries->sizes[mode];
            if (*size && (least > *size || (!entries->sizes_are_least && entries->sizes[mode] != *size)))
                return fail(err, ERR_FAILED, "index %s runs to %jd in a file, but to %jd elsewhere",
                            notation->indices.items[index], (intmax_t)(least > *size ? least : entries->sizes[mode]),
                            (intmax_t)*size);
        }
    }
    if (!*size) *size = least;
    return *size || fail(err, ERR_FAILED, "index %s has no size", notation->indices.items[index]);
}

static bool write_arrays(struct solving *solving, size_t tensor, const struct packed_array *arrays, size_t count,
                         struct error *err) {
    struct making *making = solving->making;
    json_t *list = json_array_get(json_object_get(making->step.facts, "arrays"), tensor);
    for (const struct packed_array *array = arrays; array < arrays + count; array++) {
        const char *path = array_path(making->arena, making->step.out, &solving->args[tensor], tensor, array->suffix);
        json_array_append_new(list, json_pack("[ssI]", array->suffix, array->type->name, (json_int_t)array->count));
        if (!file_write(path, array->elements, array->count * array->type->size, err)) return false;
    }
    return true;
}

static bool write_packed(struct solving *solving, size_t tensor, struct error *err) {
    SCRATCH_ARENA(arena);
    struct packed_array arrays[MOST_PACKED_ARRAYS];
    size_t count = 0;
    bool ok = format_pack(&arena, arrays, &count, &solving->problem.operands[tensor].format, &solving->entries[tensor],
                          solving->args[tensor].type, err) &&
              write_arrays(solving, tensor, arrays, count, err);
    return ok || fail_context(err, "packing %s", solving->args[tensor].name);
}

/* The check must start from the very values that the kernel gets. */
static bool round_values(struct coo_tensor *entries, const struct arg *arg, struct error *err) {
    for (size_t i = 0; i < entries->count; i++) {
        long double stored = 0;
        if (dtype_is_integer(arg->type) && !dtype_holds(arg->type, entries->values[i]))
            return fail(err, ERR_FAILED, "%s holds %.15g, which %s cannot", arg->name, entries->values[i],
                        arg->type->name);
        dtype_store(arg->type, &stored, 0, entries->values[i]);
        entries->values[i] = (double)dtype_load(arg->type, &stored, 0);
    }
    return true;
}

static bool fail_too_large(const struct arg *arg, struct error *err) {
    error_set(err, ERR_FAILED, "dense %s would have more than %zu elements", arg->name, MOST_ENTRIES);
    return fail_hint(err, "give it a sparse format");
}

static bool load_operand(struct solving *solving, size_t tensor, struct error *err) {
    const struct operand *operand = &solving->problem.operands[tensor];
    const struct arg *arg = &solving->args[tensor];
    struct coo_tensor *entries = &solving->entries[tensor];
    struct tensor_value *value = &solving->evaluation.values[tensor];
    void *elements = NULL;
    *value = (struct tensor_value){arg->type, NULL, entries};
    if (!has_own_source(operand, arg)) {
        if (!arg->count) return fail_too_large(arg, err);
        if (!dataset_fill_arg(solving->making->arena, &elements, arg, err)) return false;
        if (format_is_dense(&operand->format)) value->elements = elements;
        if (format_is_plain(&operand->format)) return true;
        *entries = entries_of_buffer(arg, elements);
    } else if (!operand->file && !entries_generate(entries, operand->pattern, operand->nonzeros, arg, err)) {
        return false;
    }
    memcpy(entries->sizes, arg->shape, sizeof entries->sizes);
    return round_values(entries, arg, err) && write_packed(solving, tensor, err);
}

static bool write_plain_result(struct solving *solving, struct error *err) {
    struct arena *arena = solving->making->arena;
    const struct arg *arg = &solving->args[0];
    if (!arg->count) return fail_too_large(arg, err);
    struct packed_array array = {"", arg->type, arena_alloc(arena, arg->count, arg->type->size), arg->count};
    solving->evaluation.dense = arena_alloc(arena, arg->count, sizeof(long double));
    if (!evaluate(&solving->evaluation, err)) return false;
    for (size_t i = 0; i < arg->count; i++) dtype_store(arg->type, array.elements, i, solving->evaluation.dense[i]);
    return write_arrays(solving, 0, &array, 1, err);
}

static bool write_sparse_result(struct solving *solving, struct error *err) {
    const struct dtype *type = solving->args[0].type;
    struct coo_tensor sorted = entries_sorted(&solving->entries[0], solving->problem.operands[0].format.modes);
    struct packed_array arrays[] = {
        {".coordinates", dtype_find("int32"), sorted.coordinates, sorted.count * sorted.order},
        {"", type, arena_alloc(solving->making->arena, sorted.count + 1, type->size), sorted.count},
    };
    for (size_t i = 0; i < sorted.count; i++) dtype_store(type, arrays[1].elements, i, sorted.values[i]);
    bool ok = sorted.count
                  ? write_arrays(solving, 0, arrays, ARRAY_LEN(arrays), err)
                  : fail(err, ERR_FAILED, "%s has no entries, which would check nothing", solving->args[0].name);
    entries_free(&sorted);
    return ok;
}

static bool write_result(struct solving *solving, struct error *err) {
    const struct tensor_format *format = &solving->problem.operands[0].format;
    const struct arg *arg = &solving->args[0];
    struct coo_tensor *entries = &solving->entries[0];
    if (format_is_plain(format)) return arg->expected || write_plain_result(solving, err);
    *entries = arg->expected ? entries_of_buffer(arg, arg->expected) : (struct coo_tensor){.order = arg->rank};
    memcpy(entries->sizes, arg->shape, sizeof entries->sizes);
    solving->evaluation.sparse = entries;
    if (!arg->expected && !evaluate(&solving->evaluation, err)) return false;
    return format_is_dense(format) ? write_packed(solving, 0, err) : write_sparse_result(solving, err);
}

static bool solve(void *context, struct error *err) {
    struct solving *solving = context;
    struct problem *problem = &solving->problem;
    const struct notation *notation = &problem->notation;
    json_t *sizes = json_array(), *arrays = json_array();
    json_object_set_new(solving->making->step.facts, "sizes", sizes);
    json_object_set_new(solving->making->step.facts, "arrays", arrays);
    for (size_t i = 0; i < notation->tensors.count; i++) {
        json_array_append_new(arrays, json_array());
        if (solving->args[i].file)
            strings_push(solving->making->arena, &solving->making->inputs, solving->args[i].file);
        if (problem->operands[i].file && !solving->args[i].given && !read_file(solving, i, err)) return false;
    }
    for (size_t i = 0; i < notation->indices.count; i++) {
        if (!settle_size(solving, i, err)) return false;
        json_array_append_new(sizes, json_integer(problem->sizes[i]));
    }
    for (size_t i = 0; i < notation->tensors.count; i++) {
        problem_shape(&solving->args[i], notation, i, problem->sizes);
        if (i && !load_operand(solving, i, err)) return false;
    }
    return write_result(solving, err);
}

static bool make(const void *context, struct making *making, struct error *err) {
    struct solving *solving = arena_alloc(making->arena, 1, sizeof *solving);
    *solving = *(const struct solving *)context;
    solving->making = making;
    solving->evaluation.notation = &solving->problem.notation;
    solving->evaluation.sizes = solving->problem.sizes;
    bool ok = memory_guard(solve, solving, err);
    for (size_t i = 0; i < MOST_TENSORS; i++) entries_free(&solving->entries[i]);
    return ok;
}

static void add_args(struct arena *arena, struct solution *solution, struct arg whole, size_t tensor,
                     const struct step *step) {
    const json_t *list = json_array_get(json_object_get(step->facts, "arrays"), tensor);
    if (!json_array_size(list)) *ARENA_PUSH(arena, solution->args, solution->arg_count) = whole;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *suffix = "", *type = "";
        json_int_t count = 0;
        json_unpack(json_array_get(list, i), "[ssI]", &suffix, &type, &count);
        const char *path = array_path(arena, step->out, &whole, tensor, suffix);
        struct arg arg = {arena_printf(arena, "%s%s", whole.name, suffix),
                          dtype_find(type),
                          ROLE_IN,
                          1,
                          {count},
                          .count = (size_t)count};
        if (tensor || *suffix) {
            arg.fill = FILL_FILE;
            arg.file = path;
        } else {
            if (whole.count == arg.count && json_array_size(list) == 1) arg = whole;
            arg.role = whole.role;
            arg.expected = NULL;
            arg.expected_file = path;
        }
        *ARENA_PUSH(arena, solution->args, solution->arg_count) = arg;
    }
}

static void key_operand(const struct builder *builder, struct recipe *recipe, struct operand *operand,
                        struct arg *arg) {
    struct arena *arena = builder->arena;
    const char **file = operand->file ? &operand->file : &arg->file;
    struct digest expected = hash_bytes(arg->expected ? arg->expected : "", arg->expected ? arg_bytes(arg) : 0);
    if (*file) *file = builder_path(builder, *file);
    if (*file) recipe->origin = builder->origin;
    STRINGS_APPEND(arena, &recipe->key, dataset_describe_arg(arena, arg), format_text(arena, &operand->format),
                   *file ? *file : "",
                   arena_printf(arena, "%zu %d %s", operand->nonzeros, operand->pattern, expected.hex));
}

bool problem_solve(const struct builder *builder, struct solution *solution, const struct problem *problem,
                   const struct arg *args, struct error *err) {
    struct arena *arena = builder->arena;
    const struct notation *notation = &problem->notation;
    struct solving *request = arena_alloc(arena, 1, sizeof *request);
    struct digest sizes = hash_bytes(problem->sizes, sizeof problem->sizes);
    struct recipe recipe = {NULL, STRINGS(arena, "tensors", notation->text, sizes.hex), .make = make,
                            .context = request};
    struct step step;
    request->problem = *problem;
    for (size_t i = 0; i < notation->tensors.count; i++) {
        request->args[i] = args[problem->operands[i].arg];
        key_operand(builder, &recipe, &request->problem.operands[i], &request->args[i]);
    }
    if (!cache_get(builder->cache, &step, &recipe, err)) return false;
    *solution = (struct solution){.args = NULL};
    for (size_t i = 0; i < notation->indices.count; i++)
        solution->sizes[i] = json_integer_value(json_array_get(json_object_get(step.facts, "sizes"), i));
    for (size_t i = 0; i < notation->tensors.count; i++) {
        problem_shape(&request->args[i], notation, i, solution->sizes);
        add_args(arena, solution, request->args[i], i, &step);
    }
    return true;
}
