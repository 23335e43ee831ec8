/* The check key: a reference in C or Python, a sibling kernel, an expression, data files or the base's outputs; and the
 * examples key. */
#include "base/suggest.h"
#include "harness/suite/kind.h"
#include "harness/suite/scope.h"
#include "harness/tensor/problem.h"

static struct arg *find_arg(const struct function *function, const char *name) {
    for (size_t i = 0; i < function->arg_count; i++)
        if (text_equal(function->args[i].name, name)) return &function->args[i];
    return NULL;
}

static struct strings output_names(const struct scope *scope, const struct function *function) {
    struct strings names = {0};
    for (size_t i = 0; i < function->arg_count; i++)
        if (arg_is_output(&function->args[i])) strings_push(scope->arena, &names, function->args[i].name);
    return names;
}

static bool read_files(const struct scope *scope, struct bench_case *bench, const struct toml_node *files,
                       struct error *err) {
    struct strings outputs = output_names(scope, &bench->function);
    if (!toml_check_keys(files, outputs, err)) return false;
    for (size_t i = 0; i < outputs.count; i++) {
        const struct toml_node *file = toml_get(files, outputs.items[i]);
        if (!file) return toml_fail(err, files, "files names none for output %s", outputs.items[i]);
        if (!read_text(scope, &find_arg(&bench->function, file->key)->expected_file, file, err)) return false;
    }
    bench->check.kind = CHECK_FILES;
    return true;
}

static bool find_sibling(struct scope *sibling, const struct toml_node *node, struct error *err) {
    const struct toml_node *kernels = toml_get(sibling->top, "kernel");
    const struct kernel_table *own = scope_table(sibling);
    struct strings names = {0};
    if (own && table_keeps(own, sibling->kernel_name)) return true;
    for (size_t i = 0; i < kernels->count; i++) {
        sibling->kernel = &kernels->items[i];
        const char *name = toml_get(sibling->kernel, "name")->text;
        const struct kernel_table *table = scope_table(sibling);
        if (table ? table_keeps(table, sibling->kernel_name) : text_equal(name, sibling->kernel_name)) return true;
        strings_push(sibling->arena, &names, name);
    }
    toml_set_error(err, node, "no kernel is named \"%s\"", sibling->kernel_name);
    return suggest_hint(err, sibling->kernel_name, names);
}

/* The case's parameters, then the sibling's first values for those that only it has. A reference runs on one thread. */
static bool move_to_case(struct scope *sibling, struct point ours, struct error *err) {
    struct point theirs;
    if (!read_first_point(sibling, &theirs, err)) return false;
    struct point merged = {arena_alloc(sibling->arena, ours.count + theirs.count + 1, sizeof *merged.params), 1};
    merged.params[0] = (struct param){"threads", "1", 1, .is_number = true, .is_default = true};
    for (size_t i = 0; i < ours.count; i++) merged.params[merged.count++] = ours.params[i];
    for (size_t i = 0; i < theirs.count; i++) merged.params[merged.count++] = theirs.params[i];
    sibling->point = merged;
    return true;
}

static bool match_buffers(const struct bench_case *bench, const struct toml_node *node, struct error *err) {
    const struct function *ours = &bench->function, *theirs = &bench->check.reference;
    for (size_t i = 0; i < theirs->arg_count; i++) {
        const struct arg *wanted = &theirs->args[i], *have = find_arg(ours, wanted->name);
        if (wanted->role == ROLE_SCALAR) continue;
        if (!have || !args_lie_alike(have, wanted) || have->role != wanted->role)
            return toml_fail(err, node, "%s has no buffer %s with the type, size, strides and role that it has in %s",
                             bench->id, wanted->name, node->text);
    }
    for (size_t i = 0; i < ours->arg_count; i++)
        if (arg_is_output(&ours->args[i]) && !find_arg(theirs, ours->args[i].name))
            return toml_fail(err, node, "%s has no output %s to compare with", node->text, ours->args[i].name);
    return true;
}

static bool read_sibling(const struct scope *scope, struct bench_case *bench, const struct toml_node *node,
                         struct error *err) {
    struct scope sibling = *scope;
    if (!read_text(scope, &sibling.kernel_name, node, err) || !find_sibling(&sibling, node, err)) return false;
    /* A suite-wide check reaches the reference kernel too, where it would prove nothing. */
    const struct kernel_table *table = scope_table(scope);
    if (sibling.kernel == scope->kernel && text_equal(sibling.kernel_name, scope->kernel_name))
        return !table || table->is_pattern || !toml_get(table->written, "check") ||
               toml_fail(err, node, "a kernel cannot be its own reference");
    bench->check.kind = CHECK_FUNCTION;
    sibling.found = NULL;
    sibling.roles = NULL;
    if (!read_kind(&sibling, err) || !move_to_case(&sibling, scope->point, err) ||
        !read_function(&sibling, &bench->check.reference, err))
        return false;
    struct function *reference = &bench->check.reference;
    if (reference->include) return toml_fail(err, node, "an included kernel can check only those of its own file");
    /* One that lists no arguments gets ours, and its library checks them. */
    if (reference->undiscovered && sibling.kind->has_signatures) {
        reference->args = bench->function.args;
        reference->arg_count = bench->function.arg_count;
        reference->undiscovered = false;
    }
    if (reference->undiscovered || sibling.kind->run || sibling.kind->provide)
        return toml_fail(err, node, "a kernel of kind %s cannot be a reference", sibling.kind->name);
    return match_buffers(bench, node, err);
}

static bool read_own_reference(const struct scope *scope, struct bench_case *bench, const struct toml_node *table,
                               struct error *err) {
    struct check *check = &bench->check;
    check->kind = CHECK_FUNCTION;
    check->reference = bench->function;
    if (!read_reference(scope, &check->reference, table, err)) return false;
    bool own_code = toml_get(table, "source") || toml_get(table, "library");
    if (own_code || !text_equal(check->reference.symbol, bench->function.symbol)) return true;
    return toml_fail(err, table, "a kernel cannot be its own reference");
}

static bool read_expression(const struct scope *scope, struct bench_case *bench, const struct toml_node *node,
                            struct error *err) {
    struct problem *problem = arena_alloc(scope->arena, 1, sizeof *problem);
    const char *text = NULL;
    bench->check.kind = CHECK_EXPRESSION;
    bench->check.problem = problem;
    if (output_names(scope, &bench->function).count > 1)
        return toml_fail(err, node, "an expression can check only one output");
    return read_text(scope, &text, node, err) &&
           (problem_of_function(scope->arena, problem, text, bench->function.args, bench->function.arg_count, err) ||
            toml_fail_here(err, node));
}

static bool read_python(const struct scope *scope, struct bench_case *bench, const struct toml_node *table,
                        struct error *err) {
    const struct toml_node *params = toml_get(table, "params");
    struct function *reference = &bench->check.reference;
    struct strings known = {0};
    bench->check.kind = CHECK_PYTHON;
    *reference = bench->function;
    reference->words = (struct strings){0};
    if (!toml_check_keys(table, STRINGS(scope->arena, "python", "symbol", "params", "toolchain", "rtol", "atol"),
                         err) ||
        !read_text(scope, &reference->library, toml_get(table, "python"), err) ||
        !read_text(scope, &reference->symbol, toml_get(table, "symbol"), err) ||
        !read_toolchain(scope, reference, toml_get(table, "toolchain"), err) ||
        !read_texts(scope, &reference->words, params, err))
        return false;
    for (size_t i = 0; i < bench->param_count; i++) strings_push(scope->arena, &known, bench->params[i].name);
    for (size_t i = 0, index = 0; i < reference->words.count; i++)
        if (!toml_choose(&index, params, reference->words.items[i], known, err)) return false;
    return true;
}

/* `node` is the word "base", or a table. */
static bool read_base(const struct scope *scope, struct bench_case *bench, const struct toml_node *node,
                      struct error *err) {
    bench->check.kind = CHECK_BASE;
    if (scope->kind->run)
        return toml_fail(err, node, "a kernel of kind %s cannot be checked against its base", scope->kind->name);
    if (node->type != TOML_TABLE) return true;
    const struct toml_node *flag = toml_get(node, "base");
    if (!toml_check_keys(node, STRINGS(scope->arena, "base", "accept", "rtol", "atol"), err)) return false;
    if (flag->type != TOML_BOOLEAN || flag->number == 0) return toml_fail(err, flag, "base can only be true");
    return read_text(scope, &bench->check.accept, toml_get(node, "accept"), err);
}

static bool read_tolerances(const struct scope *scope, struct check *check, const struct toml_node *table,
                            struct error *err) {
    struct strings keys =
        STRINGS(scope->arena, "source", "library", "symbol", "compiler", "cflags", "ldflags", "pkg_config", "kernel",
                "expression", "files", "python", "params", "toolchain", "base", "accept", "rtol", "atol");
    return toml_check_keys(table, keys, err) && read_amount(scope, &check->rtol, toml_get(table, "rtol"), err) &&
           read_amount(scope, &check->atol, toml_get(table, "atol"), err);
}

/* `count` is of the table's keys other than the tolerances. */
static bool read_expected(const struct scope *scope, struct bench_case *bench, const struct toml_node *table,
                          size_t count, struct error *err) {
    static const char *const owners[][2] = {{"params", "python"}, {"toolchain", "python"}, {"accept", "base"}};
    for (size_t i = 0; i < ARRAY_LEN(owners); i++)
        if (toml_get(table, owners[i][0]) && !toml_get(table, owners[i][1]))
            return toml_fail(err, table, "%s belongs only in a check with %s", owners[i][0], owners[i][1]);
    if (toml_get(table, "python")) return read_python(scope, bench, table, err);
    const struct toml_node *sibling = toml_get(table, "kernel"), *files = toml_get(table, "files");
    const struct toml_node *expression = toml_get(table, "expression");
    if (!count || ((sibling || files || expression) && count > 1))
        return toml_fail(err, table,
                         "a check needs exactly one of: a function (source, library, symbol), kernel, expression, "
                         "files, python, base");
    if (expression) return read_expression(scope, bench, expression, err);
    if (files) return read_files(scope, bench, files, err);
    return sibling ? read_sibling(scope, bench, sibling, err) : read_own_reference(scope, bench, table, err);
}

bool read_check(const struct scope *scope, struct bench_case *bench, struct error *err) {
    const struct toml_node *node = scope_get(scope, "check");
    size_t word = 0;
    bench->check = (struct check){.rtol = -1, .atol = -1};
    if (!node && scope->kind->checks_itself) bench->check.kind = CHECK_FILES;
    if (!node || (node->type == TOML_BOOLEAN && node->number == 0)) return true;
    bool is_word = node->type == TOML_STRING;
    if (is_word ? !read_choice(scope, &word, node, STRINGS(scope->arena, "base"), err)
                : !read_tolerances(scope, &bench->check, node, err))
        return false;
    size_t count = is_word ? 1 : node->count - (toml_get(node, "rtol") != NULL) - (toml_get(node, "atol") != NULL);
    bool is_base = is_word || toml_get(node, "base");
    if (scope->kind->checks_itself) {
        bench->check.kind = CHECK_FILES;
        return !count || toml_fail(err, node, "kind %s has its own reference, so check takes only rtol and atol",
                                   scope->kind->name);
    }
    if (!output_names(scope, &bench->function).count) {
        if (is_base && scope->found) return true; /* one of many that a pattern has found, and it stays unchecked */
        toml_set_error(err, node, "kernel %s has a check but no output to compare", scope->kernel_name);
        return fail_hint(err, "give a buffer role = \"out\" or \"inout\", declare returns, or write check = false");
    }
    return is_base ? read_base(scope, bench, node, err) : read_expected(scope, bench, node, count, err);
}

bool read_examples(const struct scope *scope, struct bench_case *bench, struct error *err) {
    const struct toml_node *node = scope_get(scope, "examples");
    struct examples *examples = &bench->examples;
    struct strings params = {0}, args = {0};
    if (!node || node->type != TOML_TABLE) return read_text(scope, &examples->file, node, err);
    if (!toml_check_keys(node, STRINGS(scope->arena, "file", "params", "names"), err)) return false;
    if (!toml_get(node, "file")) return toml_fail(err, node, "examples names no file");
    *examples = (struct examples){NULL, toml_get(node, "params"), toml_get(node, "names")};
    for (size_t i = 0; i < bench->param_count; i++)
        if (bench->params[i].is_number && !text_equal(bench->params[i].name, "threads"))
            strings_push(scope->arena, &params, bench->params[i].name);
    for (size_t i = 0; i < bench->function.arg_count; i++)
        strings_push(scope->arena, &args, bench->function.args[i].name);
    if (examples->params && !toml_check_keys(examples->params, params, err)) return false;
    if (examples->names && !toml_check_keys(examples->names, args, err)) return false;
    for (size_t i = 0; examples->params && i < examples->params->count; i++)
        if (!toml_expect(&examples->params->items[i], TOML_NUMBER, err)) return false;
    for (size_t i = 0; examples->names && i < examples->names->count; i++)
        if (!toml_expect(&examples->names->items[i], TOML_STRING, err)) return false;
    return read_text(scope, &examples->file, toml_get(node, "file"), err);
}
