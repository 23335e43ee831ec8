/* args and returns. */
#include "harness/suite/scope.h"

#include <math.h>
#include <strings.h>

bool read_choice(const struct scope *scope, size_t *index, const struct toml_node *node, struct strings choices,
                 struct error *err) {
    const char *text = NULL;
    return !node || (read_text(scope, &text, node, err) && toml_choose(index, node, text, choices, err));
}

bool read_type(const struct scope *scope, struct arg *arg, const struct toml_node *node, struct error *err) {
    struct strings names = dtype_names(scope->arena);
    size_t index = 0;
    if (!read_choice(scope, &index, node, names, err))
        return fail_hint(err, "choose from: %s", strings_join(scope->arena, names, ", "));
    arg->type = dtype_find(names.items[index]);
    if (arg->type->c_name || (arg->role != ROLE_SCALAR && arg->role != ROLE_RETURN)) return true;
    toml_set_error(err, node, "%s cannot be passed by value", arg->type->name);
    return fail_hint(err, "use float32, or a buffer of one element: shape = []");
}

/* A number that the argument's type holds. */
static bool read_element(const struct scope *scope, long double *value, const struct arg *arg,
                         const struct toml_node *node, struct error *err) {
    if (node->type == TOML_BOOLEAN && arg->type->class == DTYPE_BOOL)
        *value = node->number;
    else if (!read_number(scope, value, node, err))
        return false;
    return dtype_holds(arg->type, *value) || toml_fail(err, node, "%s of %s is %.19Lg, which %s cannot hold", node->key,
                                                       arg->name, *value, arg->type->name);
}

static bool read_shape(const struct scope *scope, struct arg *arg, const struct toml_node *node, struct error *err) {
    arg->rank = toml_list_count(node);
    if (arg->rank > MOST_DIMENSIONS)
        return toml_fail(err, node, "%s has more than %d dimensions", arg->name, MOST_DIMENSIONS);
    long double count = 1;
    for (size_t i = 0; i < arg->rank; i++) {
        long double size = 0;
        if (!read_number(scope, &size, toml_list_item(node, i), err)) return false;
        if (size < 1 || size != floorl(size))
            return toml_fail(err, node, "a dimension of %s is %Lg, not a whole number above 0", arg->name, size);
        count *= size;
        if (count > MOST_ELEMENTS) return toml_fail(err, node, "%s has more than 2^48 elements", arg->name);
        arg->shape[i] = (int64_t)size;
    }
    arg->count = (size_t)count;
    return true;
}

/* Taken from the smallest stride up, each dimension must step over all of the one before. */
static bool strides_overlap(const struct arg *arg) {
    for (size_t i = 0; i < arg->rank; i++)
        for (size_t j = 0; j < arg->rank; j++)
            if (i != j && arg->shape[i] > 1 && arg->shape[j] > 1 && arg->strides[i] <= arg->strides[j] &&
                arg->strides[j] < arg->strides[i] * arg->shape[i])
                return true;
    return false;
}

static bool strides_are_dense(const struct arg *arg) {
    int64_t stride = 1;
    for (size_t axis = arg->rank; axis-- > 0; stride *= arg->shape[axis])
        if (arg->strides[axis] != stride) return false;
    return true;
}

static bool read_strides(const struct scope *scope, struct arg *arg, const struct toml_node *node, struct error *err) {
    if (!node) return true;
    if (toml_list_count(node) != arg->rank)
        return toml_fail(err, node, "%s has %zu dimensions, but %zu strides", arg->name, arg->rank,
                         toml_list_count(node));
    for (size_t i = 0; i < arg->rank; i++) {
        long double stride = 0;
        if (!read_number(scope, &stride, toml_list_item(node, i), err)) return false;
        if (stride < 1 || stride != floorl(stride))
            return toml_fail(err, node, "a stride of %s is %Lg, not a whole number above 0", arg->name, stride);
        long double span = stride * (long double)arg->shape[i];
        if (span > MOST_ELEMENTS) return toml_fail(err, node, "%s spans more than 2^48 elements", arg->name);
        arg->strides[i] = (int64_t)stride;
        if ((size_t)span > arg->span) arg->span = (size_t)span;
    }
    if (strides_overlap(arg)) {
        toml_set_error(err, node, "the strides of %s make its dimensions overlap", arg->name);
        return fail_hint(err, "strides count elements: shape = [m, n] takes [lda, 1] with an lda of at least n");
    }
    if (!strides_are_dense(arg)) return true;
    memset(arg->strides, 0, sizeof arg->strides);
    arg->span = 0;
    return true;
}

/* Offsets reach their `high`, and so may floats by rounding. */
static bool read_range(const struct scope *scope, struct arg *arg, const struct toml_node *node, struct error *err) {
    if (!node) return true;
    if (toml_list_count(node) != 2) return toml_fail(err, node, "range must be [low, high]");
    if (!read_number(scope, &arg->low, &node->items[0], err) || !read_number(scope, &arg->high, &node->items[1], err))
        return false;
    if (arg->low >= arg->high) return toml_fail(err, node, "the range of %s is empty", arg->name);
    bool excludes_high = dtype_is_integer(arg->type) && arg->fill != FILL_OFFSETS;
    if (dtype_holds(arg->type, arg->low) && dtype_holds(arg->type, arg->high - excludes_high)) return true;
    return toml_fail(err, node, "the range of %s does not fit %s", arg->name, arg->type->name);
}

static bool read_normal(const struct scope *scope, struct arg *arg, const struct toml_node *table, struct error *err) {
    arg->deviation = 1;
    if (!read_number(scope, &arg->value, toml_get(table, "mean"), err) ||
        !read_number(scope, &arg->deviation, toml_get(table, "std"), err))
        return false;
    if (arg->deviation <= 0) return toml_fail(err, toml_get(table, "std"), "std of %s must be above 0", arg->name);
    if (dtype_holds(arg->type, roundl(arg->value - arg->deviation)) &&
        dtype_holds(arg->type, roundl(arg->value + arg->deviation)))
        return true;
    return toml_fail(err, table, "a mean of %Lg with a std of %Lg does not fit %s, the type of %s", arg->value,
                     arg->deviation, arg->type->name, arg->name);
}

static bool read_indices(const struct scope *scope, struct arg *arg, const struct toml_node *table, struct error *err) {
    const struct toml_node *fill = toml_get(table, "fill"), *range = toml_get(table, "range");
    if (!dtype_is_integer(arg->type))
        return toml_fail(err, fill, "this fill gives indices, but %s is %s", arg->name, arg->type->name);
    arg->high = (long double)arg->count;
    if (!read_range(scope, arg, range, err)) return false;
    if (arg->fill == FILL_OFFSETS)
        return (range && arg->count > 1) ||
               toml_fail(err, fill, "offsets need two elements or more, and range = [first, last]");
    if (arg->high - arg->low >= (long double)arg->count && dtype_holds(arg->type, arg->high - 1)) return true;
    return toml_fail(err, fill, "%s needs %zu distinct values, which %s does not have", arg->name, arg->count,
                     range ? "its range" : arg->type->name);
}

static bool refuse_keys(const struct toml_node *table, struct strings keys, const char *reason, struct error *err) {
    for (size_t i = 0; i < keys.count; i++) {
        const struct toml_node *node = toml_get(table, keys.items[i]);
        if (node) return toml_fail(err, node, "%s does not apply to %s", node->key, reason);
    }
    return true;
}

static bool read_fill(const struct scope *scope, struct arg *arg, const struct toml_node *node, struct error *err) {
    static const enum fill fills[] = {FILL_RANDOM, FILL_NORMAL, FILL_INDEX, FILL_PERMUTATION, FILL_OFFSETS};
    struct strings names = STRINGS(scope->arena, "random", "normal", "index", "permutation", "offsets");
    size_t index = 0;
    if (node && (node->type == TOML_NUMBER || (node->type == TOML_BOOLEAN && arg->type->class == DTYPE_BOOL))) {
        arg->fill = FILL_CONSTANT;
        return read_element(scope, &arg->value, arg, node, err);
    }
    if (!read_choice(scope, &index, node, names, err))
        return fail_hint(err, "write \"%s\" or a number, such as fill = 0",
                         strings_join(scope->arena, names, "\", \""));
    arg->fill = fills[index];
    return true;
}

static struct strings content_keys(struct arena *arena) {
    return STRINGS(arena, "fill", "range", "file", "mean", "std");
}

bool read_overridden_role(const struct scope *scope, struct arg *arg, const struct toml_node *table,
                          struct error *err) {
    struct arena *arena = scope->arena;
    size_t role = arg->role;
    if ((table &&
         !toml_check_keys(table, STRINGS(arena, "name", "role", "fill", "range", "file", "mean", "std"), err)) ||
        !read_plain(&arg->name, toml_get(table, "name"), err) ||
        !read_choice(scope, &role, toml_get(table, "role"), STRINGS(arena, "in", "out", "inout"), err))
        return false;
    arg->role = (enum role)role;
    return true;
}

bool read_content(const struct scope *scope, struct arg *arg, const struct toml_node *table, struct error *err) {
    struct arena *arena = scope->arena;
    const struct toml_node *file = toml_get(table, "file");
    if (arg->role == ROLE_OUT || arg->role == ROLE_SCRATCH)
        return refuse_keys(table, content_keys(arena),
                           arg->role == ROLE_OUT ? "an output, which starts poisoned"
                                                 : "a scratch buffer, which starts poisoned",
                           err) ||
               fail_hint(err, "if the kernel reads it too, write role = \"inout\"");
    if (file) {
        arg->fill = FILL_FILE;
        return refuse_keys(table, STRINGS(arena, "fill", "range", "mean", "std"), "a buffer that is read from a file",
                           err) &&
               read_text(scope, &arg->file, file, err);
    }
    if (!read_fill(scope, arg, toml_get(table, "fill"), err)) return false;
    if (arg->fill == FILL_NORMAL)
        return refuse_keys(table, STRINGS(arena, "range"), "a normal fill, which takes mean and std", err) &&
               read_normal(scope, arg, table, err);
    if (!refuse_keys(table, STRINGS(arena, "mean", "std"), "a fill that is not normal", err)) return false;
    if (arg->fill == FILL_PERMUTATION || arg->fill == FILL_OFFSETS) return read_indices(scope, arg, table, err);
    if (arg->fill != FILL_RANDOM) return refuse_keys(table, STRINGS(arena, "range"), "a fill that is not random", err);
    arg->high = arg->type->class == DTYPE_BOOL ? 2 : dtype_is_integer(arg->type) ? 100 : 1;
    return read_range(scope, arg, toml_get(table, "range"), err);
}

static bool read_arg(const struct scope *scope, struct arg *arg, const struct toml_node *table, struct error *err) {
    static const enum role roles[] = {ROLE_IN, ROLE_OUT, ROLE_INOUT, ROLE_SCRATCH};
    struct arena *arena = scope->arena;
    struct strings buffer_keys = strings_concat(arena, content_keys(arena), STRINGS(arena, "strides"));
    if (!toml_check_keys(
            table, strings_concat(arena, STRINGS(arena, "name", "type", "value", "shape", "role"), buffer_keys), err))
        return false;
    const struct toml_node *type = toml_get(table, "type"), *value = toml_get(table, "value");
    const struct toml_node *shape = toml_get(table, "shape");
    if (!read_plain(&arg->name, toml_get(table, "name"), err)) return false;
    if (!arg->name) return toml_fail(err, table, "an argument has no name");
    if (!type) return toml_fail(err, table, "argument %s has no type", arg->name);
    if (!value == !shape) {
        toml_set_error(err, table, "argument %s needs either a shape (a buffer) or a value (a scalar)", arg->name);
        return !value && fail_hint(err, "a pointer that the kernel's setup returns has type = \"handle\"");
    }
    size_t role = 0;
    if (!read_choice(scope, &role, toml_get(table, "role"), STRINGS(arena, "in", "out", "inout", "scratch"), err))
        return false;
    if (value && roles[role] != ROLE_IN) {
        toml_set_error(err, table, "scalar %s is passed by value, so it cannot be an output", arg->name);
        return fail_hint(err, "use a buffer of one element: shape = []");
    }
    arg->role = value ? ROLE_SCALAR : roles[role];
    arg->count = 1;
    if (!read_type(scope, arg, type, err)) return false;
    if (!shape)
        return refuse_keys(table, buffer_keys, "a scalar", err) && read_element(scope, &arg->value, arg, value, err);
    return read_shape(scope, arg, shape, err) && read_strides(scope, arg, toml_get(table, "strides"), err) &&
           read_content(scope, arg, table, err);
}

static bool is_handle(const struct toml_node *table) {
    const struct toml_node *type = table->type == TOML_TABLE ? toml_get(table, "type") : NULL;
    return type && type->type == TOML_STRING && !strcasecmp(type->text, "handle");
}

static bool read_handle(const struct scope *scope, struct function *function, const char **name,
                        const struct toml_node *table, struct error *err) {
    if (function->state.handle) {
        toml_set_error(err, table, "a kernel can have only one handle");
        return fail_hint(err, "have the set-up return a struct that holds both");
    }
    function->state.handle = function->arg_count + 1;
    return toml_check_keys(table, STRINGS(scope->arena, "name", "type"), err) &&
           read_plain(name, toml_get(table, "name"), err) &&
           (*name || toml_fail(err, table, "an argument has no name"));
}

static bool read_return(const struct scope *scope, struct arg *arg, const struct toml_node *node, struct error *err) {
    *arg = (struct arg){.name = "return", .role = ROLE_RETURN, .count = 1, .has_literal = node->type == TOML_TABLE};
    if (!arg->has_literal) return read_type(scope, arg, node, err);
    const struct toml_node *type = toml_get(node, "type"), *value = toml_get(node, "value");
    if (!toml_check_keys(node, STRINGS(scope->arena, "type", "value"), err)) return false;
    if (!type || !value) {
        toml_set_error(err, node, "returns has no %s", type ? "value" : "type");
        return fail_hint(err, "write returns = \"int32\", or returns = { type = \"int32\", value = 0 }");
    }
    return read_type(scope, arg, type, err) && read_element(scope, &arg->literal, arg, value, err);
}

bool read_args(const struct scope *scope, struct function *function, struct error *err) {
    const struct toml_node *list = scope_get(scope, "args"), *returns = scope_get(scope, "returns");
    size_t count = toml_list_count(list);
    if (count > MOST_ARGS) return toml_fail(err, list, "more than %d arguments", MOST_ARGS);
    struct arg *args = arena_alloc(scope->arena, count + 1, sizeof *args);
    struct strings names = STRINGS(scope->arena, "return");
    function->args = args;
    function->arg_count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct toml_node *table = toml_list_item(list, i);
        struct arg arg = {0};
        if (!(is_handle(table) ? read_handle(scope, function, &arg.name, table, err)
                               : read_arg(scope, &arg, table, err)))
            return false;
        if (strings_contain(names, arg.name)) return toml_fail(err, table, "the name %s is taken", arg.name);
        strings_push(scope->arena, &names, arg.name);
        if (arg.type) args[function->arg_count++] = arg;
    }
    if (!returns || (returns->type == TOML_STRING && text_equal(returns->text, "void"))) return true;
    return read_return(scope, &args[function->arg_count++], returns, err);
}
