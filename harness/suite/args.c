/* args and returns. */
#include "harness/suite/scope.h"

#include <math.h>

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

static bool read_value(const struct scope *scope, struct arg *arg, const struct toml_node *node, struct error *err) {
    if (!read_number(scope, &arg->value, node, err)) return false;
    return dtype_holds(arg->type, arg->value) || toml_fail(err, node, "%s of %s is %.19Lg, which %s cannot hold",
                                                           node->key, arg->name, arg->value, arg->type->name);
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

static bool read_range(const struct scope *scope, struct arg *arg, const struct toml_node *node, struct error *err) {
    bool integer = dtype_is_integer(arg->type);
    arg->high = integer ? 100 : 1;
    if (!node) return true;
    if (toml_list_count(node) != 2) return toml_fail(err, node, "range must be [low, high]");
    if (!read_number(scope, &arg->low, &node->items[0], err) || !read_number(scope, &arg->high, &node->items[1], err))
        return false;
    if (arg->low >= arg->high) return toml_fail(err, node, "the range of %s is empty", arg->name);
    if (dtype_holds(arg->type, arg->low) && dtype_holds(arg->type, arg->high - integer)) return true;
    return toml_fail(err, node, "the range of %s does not fit %s", arg->name, arg->type->name);
}

static bool refuse_keys(const struct toml_node *table, struct strings keys, const char *reason, struct error *err) {
    for (size_t i = 0; i < keys.count; i++) {
        const struct toml_node *node = toml_get(table, keys.items[i]);
        if (node) return toml_fail(err, node, "%s does not apply to %s", node->key, reason);
    }
    return true;
}

bool read_content(const struct scope *scope, struct arg *arg, const struct toml_node *table, struct error *err) {
    struct arena *arena = scope->arena;
    const struct toml_node *fill = toml_get(table, "fill"), *file = toml_get(table, "file");
    if (arg->role == ROLE_OUT)
        return refuse_keys(table, STRINGS(arena, "fill", "range", "file"), "an output, which starts poisoned", err) ||
               fail_hint(err, "if the kernel reads it too, write role = \"inout\"");
    if (file) {
        arg->fill = FILL_FILE;
        return refuse_keys(table, STRINGS(arena, "fill", "range"), "a buffer that is read from a file", err) &&
               read_text(scope, &arg->file, file, err);
    }
    size_t index = FILL_RANDOM;
    if (fill && fill->type == TOML_NUMBER) {
        index = FILL_CONSTANT;
        if (!read_value(scope, arg, fill, err)) return false;
    } else if (!read_choice(scope, &index, fill, STRINGS(arena, "random", "index"), err)) {
        return fail_hint(err, "write \"random\", \"index\" or a number, such as fill = 0");
    }
    arg->fill = (enum fill)index;
    if (arg->fill != FILL_RANDOM) return refuse_keys(table, STRINGS(arena, "range"), "a fill that is not random", err);
    return read_range(scope, arg, toml_get(table, "range"), err);
}

static bool read_arg(const struct scope *scope, struct arg *arg, const struct toml_node *table, struct error *err) {
    struct arena *arena = scope->arena;
    if (!toml_check_keys(table, STRINGS(arena, "name", "type", "value", "shape", "role", "fill", "range", "file"), err))
        return false;
    const struct toml_node *type = toml_get(table, "type"), *value = toml_get(table, "value");
    const struct toml_node *shape = toml_get(table, "shape");
    if (!read_plain(&arg->name, toml_get(table, "name"), err)) return false;
    if (!arg->name) return toml_fail(err, table, "an argument has no name");
    if (!type) return toml_fail(err, table, "argument %s has no type", arg->name);
    if (!value == !shape)
        return toml_fail(err, table, "argument %s needs either a shape (a buffer) or a value (a scalar)", arg->name);
    size_t role = ROLE_IN;
    if (!read_choice(scope, &role, toml_get(table, "role"), STRINGS(arena, "in", "out", "inout"), err)) return false;
    if (value && role != ROLE_IN) {
        toml_set_error(err, table, "scalar %s is passed by value, so it cannot be an output", arg->name);
        return fail_hint(err, "use a buffer of one element: shape = []");
    }
    arg->role = value ? ROLE_SCALAR : (enum role)role;
    arg->count = 1;
    if (!read_type(scope, arg, type, err)) return false;
    if (shape) return read_shape(scope, arg, shape, err) && read_content(scope, arg, table, err);
    return refuse_keys(table, STRINGS(arena, "fill", "range", "file"), "a scalar", err) &&
           read_value(scope, arg, value, err);
}

bool read_args(const struct scope *scope, struct function *function, struct error *err) {
    const struct toml_node *list = scope_get(scope, "args"), *returns = scope_get(scope, "returns");
    size_t count = toml_list_count(list);
    if (count > MOST_ARGS) return toml_fail(err, list, "more than %d arguments", MOST_ARGS);
    struct arg *args = arena_alloc(scope->arena, count + 1, sizeof *args);
    struct strings names = STRINGS(scope->arena, "return");
    for (size_t i = 0; i < count; i++) {
        const struct toml_node *table = toml_list_item(list, i);
        if (!read_arg(scope, &args[i], table, err)) return false;
        if (strings_contain(names, args[i].name)) return toml_fail(err, table, "the name %s is taken", args[i].name);
        strings_push(scope->arena, &names, args[i].name);
    }
    function->args = args;
    function->arg_count = count;
    if (!returns || (returns->type == TOML_STRING && text_equal(returns->text, "void"))) return true;
    args[function->arg_count++] = (struct arg){.name = "return", .role = ROLE_RETURN, .count = 1};
    return read_type(scope, &args[count], returns, err);
}
