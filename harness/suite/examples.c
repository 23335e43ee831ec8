#include "harness/suite/examples.h"

#include "base/file.h"
#include "harness/suite/scope.h"

enum { LARGEST_FILE = 256 << 20 };

static const char *name_in_file(const struct bench_case *bench, const char *name) {
    const struct toml_node *renamed = toml_get(bench->examples.names, name);
    return renamed ? renamed->text : text_equal(name, "return") ? "returnv" : name;
}

/* A parameter has the value that the suite gives it for the examples, or else that of the input of its name. */
static bool move_to_sample(struct arena *arena, struct bench_case *moved, const struct bench_case *bench,
                           const struct example *sample, struct error *err) {
    struct param *params = NULL;
    size_t count = 0;
    for (const struct param *param = bench->params; param < bench->params + bench->param_count; param++) {
        const struct toml_node *declared = toml_get(bench->examples.params, param->name);
        const struct variable *input = variables_find(sample->inputs, name_in_file(bench, param->name));
        if (declared || (input && input->count == 1 && param->is_number && !text_equal(param->name, "threads")))
            *ARENA_PUSH(arena, params, count) =
                param_of_number(arena, param->name, declared ? declared->number : input->values[0]);
    }
    return suite_move_case(arena, moved, bench, params, count, err) || fail(err, ERR_FAILED, "%s", err->cause);
}

static bool convert(struct arena *arena, const void **elements, const struct arg *arg, const struct variable *variable,
                    struct error *err) {
    if (variable->count != arg->count) {
        error_set(err, ERR_FAILED, "%s has %zu values, but %s has %zu elements", variable->name, variable->count,
                  arg->name, arg->count);
        return fail_hint(err, "give the examples' sizes, as in examples = { file = \"...\", params = { n = 64 } }");
    }
    void *converted = arena_alloc(arena, arg->count, arg->type->size);
    for (size_t i = 0; i < arg->count; i++) {
        if (!dtype_holds(arg->type, variable->values[i]))
            return fail(err, ERR_FAILED, "%s holds %.19Lg, which %s cannot", variable->name, variable->values[i],
                        arg->type->name);
        dtype_store(arg->type, converted, i, variable->values[i]);
    }
    *elements = converted;
    return true;
}

static bool fail_unbound(struct arena *arena, const char *what, const char *name, struct variables variables,
                         struct error *err) {
    struct strings names = {0};
    for (size_t i = 0; i < variables.count; i++) strings_push(arena, &names, variables.items[i].name);
    error_set(err, ERR_FAILED, "it has no %s %s, only: %s", what, name, strings_join(arena, names, ", "));
    return fail_hint(err, "say which it is, as in examples = { file = \"...\", names = { %s = \"...\" } }", name);
}

/* What the sample lacks keeps the suite's value: a size, or the zeros to which a kernel adds. */
static bool bind_input(struct arena *arena, struct arg *arg, const struct bench_case *bench,
                       const struct example *sample, struct error *err) {
    const struct variable *input = variables_find(sample->inputs, name_in_file(bench, arg->name));
    if (!input) return arg->role != ROLE_IN || fail_unbound(arena, "input", arg->name, sample->inputs, err);
    if (!convert(arena, &arg->given, arg, input, err)) return false;
    if (arg->role == ROLE_SCALAR) arg->value = input->values[0];
    arg->file = NULL;
    return true;
}

static bool bind_sample(struct arena *arena, struct bench_case *moved, const struct example *sample,
                        struct error *err) {
    struct arg *args = moved->function.args, *end = args + moved->function.arg_count;
    size_t outputs = 0, bound = 0;
    for (const struct arg *arg = args; arg < end; arg++) outputs += arg_is_output(arg);
    for (struct arg *arg = args; arg < end; arg++) {
        if (arg_is_input(arg) && !bind_input(arena, arg, moved, sample, err)) return false;
        const struct variable *output = outputs == 1 && sample->outputs.count == 1
                                            ? sample->outputs.items
                                            : variables_find(sample->outputs, name_in_file(moved, arg->name));
        arg->expected_file = NULL;
        if (!output || !arg_is_output(arg)) continue;
        if (!convert(arena, &arg->expected, arg, output, err)) return false;
        bound++;
    }
    moved->check.kind = CHECK_FILES;
    moved->examples.file = NULL;
    return bound >= sample->outputs.count || fail(err, ERR_FAILED, "the kernel has no output for its %s",
                                                  sample->outputs.items[sample->outputs.count - 1].name);
}

bool examples_load(struct arena *arena, struct bench_case **cases, size_t **numbers, size_t *count,
                   const struct bench_case *bench, const char *path, struct error *err) {
    struct example *samples = NULL;
    char *text = NULL;
    size_t length = 0;
    if (!file_read(arena, &text, &length, path, LARGEST_FILE, err)) return fail_one_case(err);
    if (!samples_parse(arena, &samples, count, text, length, path_name(path), err)) return false;
    *cases = arena_alloc(arena, *count, sizeof **cases);
    *numbers = arena_alloc(arena, *count, sizeof **numbers);
    for (size_t i = 0; i < *count; i++) {
        (*numbers)[i] = samples[i].number;
        if (!move_to_sample(arena, &(*cases)[i], bench, &samples[i], err) ||
            !bind_sample(arena, &(*cases)[i], &samples[i], err))
            return fail_context(err, "%s, sample %zu", path_name(path), samples[i].number);
    }
    return true;
}
