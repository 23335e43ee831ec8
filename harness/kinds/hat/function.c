/* One table of a HAT file's `functions`. */
#include "harness/kinds/hat/hat.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

struct reader {
    struct arena *arena;
    struct hat_function *function;
    struct error *err;
};

static void set_unsupported(const struct reader *in, const char *why) {
    if (!in->function->unsupported) in->function->unsupported = text_clean(in->arena, why);
}

static const struct dtype *type_named(struct arena *arena, const char *name) {
    static const char *const aliases[][2] = {{"float", "float32"}, {"double", "float64"},      {"bool", "uint8"},
                                             {"char", "int8"},     {"short", "int16"},         {"int", "int32"},
                                             {"long", "int64"},    {"unsigned int", "uint32"}, {"size_t", "uint64"}};
    const char *alias = TEXT_LOOK_UP(aliases, name, NULL);
    if (alias) return dtype_find(alias);
    return text_ends(name, "_t") ? dtype_find(arena_strndup(arena, name, strlen(name) - 2)) : NULL;
}

static bool read_whole(int64_t *number, const struct toml_node *node, struct error *err) {
    if (!toml_expect(node, TOML_NUMBER, err)) return false;
    if (node->number != floorl(node->number) || fabsl(node->number) > MOST_ELEMENTS)
        return toml_fail(err, node, "%s holds %Lg, not a whole number up to 2^48", node->key, node->number);
    *number = (int64_t)node->number;
    return true;
}

struct axis {
    int64_t size, stride;
};

static int outermost_first(const void *a, const void *b) {
    const struct axis *x = a, *y = b;
    if (x->stride != y->stride) return x->stride < y->stride ? 1 : -1;
    return (x->size < y->size) - (x->size > y->size);
}

/* An array without gaps keeps its dimensions, in the order of memory. Any other is flat. */
static void lay_out(struct arg *arg, struct axis *axes, size_t rank) {
    qsort(axes, rank, sizeof *axes, outermost_first);
    long double dense = 1;
    for (size_t i = rank; i-- > 0 && dense > 0;)
        dense = axes[i].size == 1 || axes[i].stride == dense ? dense * axes[i].size : 0;
    arg->rank = dense == arg->count && rank <= MOST_DIMENSIONS ? rank : 1;
    for (size_t i = 0; i < arg->rank; i++)
        arg->shape[i] = dense == arg->count && arg->rank == rank ? axes[i].size : (int64_t)arg->count;
}

/* Appends the shape to `described`, and the strides too unless they are row-major. */
static bool read_affine(const struct reader *in, struct arg *arg, struct text *described,
                        const struct toml_node *table) {
    const struct toml_node *shape = NULL, *map = NULL, *start = toml_get(table, "affine_offset");
    int64_t offset = 0;
    if (!toml_require(&shape, table, "shape", TOML_ARRAY, in->err) ||
        !toml_require(&map, table, "affine_map", TOML_ARRAY, in->err) ||
        (start && !read_whole(&offset, start, in->err)))
        return false;
    if (map->count != shape->count)
        return toml_fail(in->err, map, "%s has %zu dimensions but %zu strides", arg->name, shape->count, map->count);
    struct axis *axes = arena_alloc(in->arena, shape->count + 1, sizeof *axes);
    long double first = offset, last = offset, row_major = 1;
    for (size_t i = 0; i < shape->count; i++) {
        if (!read_whole(&axes[i].size, &shape->items[i], in->err) ||
            !read_whole(&axes[i].stride, &map->items[i], in->err))
            return false;
        if (axes[i].size < 1)
            return toml_fail(in->err, shape, "a dimension of %s is %jd", arg->name, (intmax_t)axes[i].size);
        *(axes[i].stride < 0 ? &first : &last) += (long double)(axes[i].size - 1) * axes[i].stride;
        text_printf(described, "%s%jd", i ? "x" : "", (intmax_t)axes[i].size);
    }
    if (first < 0) return toml_fail(in->err, map, "%s has elements before its start", arg->name);
    if (last >= MOST_ELEMENTS) return toml_fail(in->err, shape, "%s has more than 2^48 elements", arg->name);
    for (size_t i = shape->count; i-- > 0 && row_major > 0;)
        row_major = axes[i].stride == row_major ? row_major * axes[i].size : 0;
    for (size_t i = 0; row_major == 0 && i < shape->count; i++)
        text_printf(described, ":%jd", (intmax_t)axes[i].stride);
    if (offset) text_printf(described, "+%jd", (intmax_t)offset);
    arg->count = (size_t)last + 1;
    lay_out(arg, axes, shape->count);
    return true;
}

static bool read_runtime(const struct reader *in, struct hat_arg *arg, struct text *described,
                         const struct toml_node *table) {
    const struct toml_node *size = NULL;
    if (!toml_require(&size, table, "size", TOML_STRING, in->err)) return false;
    struct strings factors = strings_split(in->arena, size->text, "*");
    for (size_t i = 0; i < factors.count; i++)
        strings_push(in->arena, &arg->factors, text_trim(arena_strdup(in->arena, factors.items[i])));
    text_printf(described, "%s", strings_join(in->arena, arg->factors, "x"));
    return factors.count || toml_fail(in->err, size, "the size of %s is empty", arg->arg.name);
}

static bool choose(const struct reader *in, size_t *index, const struct toml_node *table, const char *key,
                   struct strings choices) {
    const struct toml_node *node = NULL;
    return toml_require(&node, table, key, TOML_STRING, in->err) &&
           toml_choose(index, node, node->text, choices, in->err);
}

static bool read_type_of(const struct reader *in, struct hat_arg *arg, const struct toml_node *table) {
    const struct toml_node *element = NULL, *declared = toml_get(table, "declared_type");
    const char *name = arg->arg.name;
    if (!toml_require(&element, table, "element_type", TOML_STRING, in->err)) return false;
    arg->is_bool = text_equal(element->text, "bool");
    arg->arg.type = type_named(in->arena, element->text);
    if (!arg->arg.type)
        set_unsupported(in, arena_printf(in->arena, "%s has the unknown type \"%s\"", name, element->text));
    else if (arg->layout == HAT_VALUE && !arg->arg.type->c_name)
        set_unsupported(in,
                        arena_printf(in->arena, "%s is a %s, which cannot be passed by value", name, element->text));
    if (declared && declared->type == TOML_STRING && strchr(declared->text, '*') != strrchr(declared->text, '*'))
        set_unsupported(in, arena_printf(in->arena,
                                         "it allocates %s itself, and only buffers of a known size can be "
                                         "checked and timed",
                                         name));
    return true;
}

/* Usage decides how an `element` is passed: Accera leaves the * out of its declared type. */
static bool read_arg(const struct reader *in, struct hat_arg *arg, struct text *described,
                     const struct toml_node *table) {
    size_t layout = 0, role = 0;
    if (!choose(in, &layout, table, "logical_type", STRINGS(in->arena, "element", "affine_array", "runtime_array")) ||
        !choose(in, &role, table, "usage", STRINGS(in->arena, "input", "output", "input_output")))
        return false;
    bool by_value = layout == HAT_VALUE && role == ROLE_IN;
    arg->layout = layout == HAT_VALUE && !by_value ? HAT_AFFINE : (enum hat_layout)layout;
    arg->arg.role = by_value ? ROLE_SCALAR : (enum role)role;
    if (!read_type_of(in, arg, table)) return false;
    text_printf(described, "%s%s%s", described->length ? "," : "", arg->arg.type ? arg->arg.type->name : "?",
                by_value ? "" : "(");
    if (layout == HAT_AFFINE && !read_affine(in, &arg->arg, described, table)) return false;
    if (layout == HAT_RUNTIME && !read_runtime(in, arg, described, table)) return false;
    if (!by_value) text_printf(described, ")");
    return true;
}

static const struct hat_arg *find_arg(const struct hat_function *function, const char *name) {
    for (size_t i = 0; i < function->arg_count; i++)
        if (text_equal(function->args[i].arg.name, name)) return &function->args[i];
    return NULL;
}

/* By its place if it has no name of its own: Accera gives most none, and every sub-array the same. */
static const char *name_arg(const struct reader *in, const struct toml_node *table) {
    const struct toml_node *given = toml_get(table, "name");
    const char *name = given && given->type == TOML_STRING ? given->text : "";
    if (!*name || identifier_length(name) != strlen(name) || text_equal(name, "return") || find_arg(in->function, name))
        name = arena_printf(in->arena, "arg%zu", in->function->arg_count);
    while (find_arg(in->function, name)) name = arena_printf(in->arena, "%s_", name);
    return name;
}

static void check_factors(const struct reader *in, const struct hat_arg *array) {
    for (size_t i = 0; i < array->factors.count; i++) {
        const char *factor = array->factors.items[i];
        const struct hat_arg *named = find_arg(in->function, factor);
        if (named ? named->layout == HAT_VALUE : *factor && !factor[strspn(factor, "0123456789")]) continue;
        set_unsupported(in, arena_printf(in->arena,
                                         "the size of %s depends on \"%s\", which is neither a number nor "
                                         "an argument that is passed by value",
                                         array->arg.name, factor));
    }
}

static bool read_return(const struct reader *in, const struct toml_node *table) {
    const struct toml_node *layout = NULL;
    if (!table) return true;
    if (!toml_require(&layout, table, "logical_type", TOML_STRING, in->err)) return false;
    if (text_equal(layout->text, "void")) return true;
    if (!text_equal(layout->text, "element")) set_unsupported(in, "it returns an array that it allocates itself");
    struct hat_arg *result = &in->function->args[in->function->arg_count++];
    result->arg = (struct arg){.name = "return", .role = ROLE_RETURN, .count = 1};
    return read_type_of(in, result, table);
}

static bool read_signature(const struct reader *in, const struct toml_node *table) {
    struct hat_function *function = in->function;
    const struct toml_node *list = NULL;
    if (!toml_require(&list, table, "arguments", TOML_ARRAY, in->err)) return false;
    if (list->count > MOST_ARGS)
        set_unsupported(in, arena_printf(in->arena, "it has more than %d arguments", MOST_ARGS));
    struct text described = {0};
    bool ok = true;
    function->args =
        arena_alloc(in->arena, (list->count < MOST_ARGS ? list->count : MOST_ARGS) + 1, sizeof *function->args);
    for (size_t i = 0; ok && i < list->count && i < MOST_ARGS; i++) {
        function->args[i].arg = (struct arg){.name = name_arg(in, &list->items[i]), .count = 1};
        ok = read_arg(in, &function->args[function->arg_count++], &described, &list->items[i]);
    }
    function->signature = text_clean(in->arena, text_finish(&described, in->arena));
    for (size_t i = 0; ok && i < function->arg_count; i++) check_factors(in, &function->args[i]);
    return ok && read_return(in, toml_get(table, "return"));
}

static struct param param_of(struct arena *arena, const struct toml_node *node) {
    char *name = arena_strdup(arena, node->key);
    for (char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c)) *c = '_';
    /* These mean something else to the harness. */
    if (!identifier_length(name) || strings_contain(STRINGS(arena, "threads", "cache", "function", "signature"), name))
        name = arena_printf(arena, "accera_%s", name);
    if (node->type == TOML_NUMBER) return param_of_number(arena, name, node->number);
    if (node->type == TOML_BOOLEAN) return (struct param){name, .text = node->number == 0 ? "false" : "true"};
    struct strings lines = strings_split(arena, text_clean(arena, node->text), "\n\t");
    return (struct param){name, .text = strings_join(arena, lines, " ")};
}

/* Auxiliary tables may hold anything, so what is not a plain value is passed over. */
static bool read_params(const struct reader *in, const struct toml_node *table) {
    const struct toml_node *params = toml_get(toml_get(toml_get(table, "auxiliary"), "accera"), "parameters");
    if (!params || params->type != TOML_TABLE) return true;
    if (params->count > MOST_PARAMS) return toml_fail(in->err, params, "more than %d parameters", MOST_PARAMS);
    for (const struct toml_node *node = params->items; node < params->items + params->count; node++)
        if (node->type == TOML_STRING || node->type == TOML_BOOLEAN ||
            (node->type == TOML_NUMBER && isfinite(node->number)))
            *ARENA_PUSH(in->arena, in->function->params, in->function->param_count) = param_of(in->arena, node);
    return true;
}

/* The hash has 8 digits in early Accera, 16 today, and 32 in HAT's own samples. Without a base name it is random. */
static const char *base_name_of(struct arena *arena, const char *symbol) {
    const char *hash = strrchr(symbol, '_');
    size_t digits = hash ? strspn(hash + 1, "0123456789abcdefABCDEF") : 0;
    if ((digits != 8 && digits != 16 && digits != 32) || hash[1 + digits]) return symbol;
    return hash == symbol ? "unnamed" : arena_strndup(arena, symbol, (size_t)(hash - symbol));
}

bool hat_read_function(struct arena *arena, struct hat_function *function, const struct toml_node *table,
                       struct error *err) {
    const struct reader in = {arena, function, err};
    function->symbol = table->key;
    if (!toml_expect(table, TOML_TABLE, err) || !read_plain(&function->symbol, toml_get(table, "name"), err))
        return false;
    if (!*function->symbol || identifier_length(function->symbol) != strlen(function->symbol))
        return toml_fail(err, table, "\"%s\" is not the name of a C function", text_clean(arena, function->symbol));
    function->base_name = base_name_of(arena, function->symbol);
    return (read_signature(&in, table) && read_params(&in, table)) ||
           fail_context(err, "function %s", function->symbol);
}
