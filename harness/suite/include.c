/* include: a file of [[kernel]] tables, which a generator may have written. */
#include "base/map.h"
#include "base/suggest.h"
#include "harness/suite/scope.h"
#include "harness/suite/template.h"

const struct toml_node *scope_include(const struct scope *scope) {
    const struct toml_node *node = scope->including ? NULL : scope_get(scope, "include");
    return node && node->type == TOML_BOOLEAN && node->number == 0 ? NULL : node;
}

bool read_include(const struct scope *scope, struct function *function, struct error *err) {
    const struct toml_node *node = scope_include(scope);
    function->undiscovered = true;
    if (!read_text(scope, &function->include, node, err)) return false;
    return function->generate.count || !strpbrk(function->include, MARK_OUT) ||
           toml_fail(err, node, "include lies in {out}, but no generate command writes it");
}

static bool is_for_all(const struct toml_node *table) {
    const struct toml_node *name = toml_get(table, "name");
    return name && name->type == TOML_STRING && text_equal(name->text, "*") && !toml_get(table, "include");
}

const struct toml_node *include_move_into_table(struct arena *arena, const struct toml_node *top) {
    const struct toml_node *include = toml_get(top, "include"), *kernels = toml_get(top, "kernel");
    if (!include || (kernels && kernels->type != TOML_ARRAY)) return top;
    struct toml_node keys[] = {*include, {TOML_STRING, include->line, include->origin, "name", .text = "*"}};
    struct toml_node implied = {TOML_TABLE, include->line, include->origin, "kernel", .items = keys, .count = 2};
    size_t count = kernels ? kernels->count : 0, place = 0;
    struct toml_node *tables = arena_alloc(arena, count + 1, sizeof *tables);
    while (place < count && !is_for_all(&kernels->items[place])) place++;
    bool is_written = place < count;
    for (size_t i = 0; i < count; i++) tables[i + !is_written] = kernels->items[i];
    tables[is_written ? place : 0] = table_inherit(arena, is_written ? &tables[place] : &implied, &implied);
    struct toml_node rest = table_without(arena, top, STRINGS(arena, "include"));
    return table_with_kernels(arena, &rest, tables, count + !is_written);
}

static bool check_file(const struct scope *scope, const struct toml_node *file, struct error *err) {
    struct strings refused = STRINGS(scope->arena, "include", "generate", "depends");
    const struct toml_node *kernels = toml_get(file, "kernel");
    if (!toml_check_keys(file, STRINGS(scope->arena, "kernel"), err))
        return fail_hint(err, "an included file holds only [[kernel]] tables; defaults belong in the suite");
    if (!check_kernel_tables(scope, file, "the file", err)) return false;
    for (const struct toml_node *table = kernels->items; table < kernels->items + kernels->count; table++) {
        for (const struct toml_node *key = table->items; key < table->items + table->count; key++) {
            if (!strings_contain(refused, key->key)) continue;
            toml_set_error(err, key, "%s does not apply to an included kernel", key->key);
            return fail_hint(err, "the suite's one generator writes the files of all of them into {out}");
        }
    }
    return true;
}

/* The table that names the kernel comes first, then the file's, then the pattern's. */
static struct toml_node merge(const struct scope *outer, const struct toml_node *listed) {
    const struct kernel_table *table = scope_table(outer);
    struct toml_node merged = table_inherit(outer->arena, listed, table->merged);
    if (!table->overrides || !table_matches(table, toml_get(listed, "name")->text)) return merged;
    struct toml_node own = table_without(outer->arena, table->written, STRINGS(outer->arena, "name"));
    merged = table_inherit(outer->arena, &own, &merged);
    merged.origin = listed->origin;
    merged.line = listed->line;
    return merged;
}

/* The including case's point, and the parameters of the file's that the suite gives no values. */
static struct point join(const struct scope *outer, struct point listed) {
    struct found added = {arena_alloc(outer->arena, listed.count + 1, sizeof *added.params), .param_count = 0};
    for (const struct param *param = listed.params; param < listed.params + listed.count; param++) {
        bool is_given = toml_get(scope_get(outer, "params"), param->name) ||
                        overrides_have(outer->overrides, param->name) ||
                        (param->is_default && point_find(outer->point, param->name));
        if (!is_given) added.params[added.param_count++] = *param;
    }
    return point_extend(outer->arena, outer->point, &added);
}

struct inclusion {
    const struct bench_case *bench;
    struct bench_case *cases;
    size_t count;
    struct map ids; /* the table of each */
};

static bool read_listed(struct inclusion *inclusion, struct scope scope, const struct toml_node *listed,
                        struct error *err) {
    const struct scope *outer = inclusion->bench->scope;
    struct scope alone = {scope.arena, scope.suite, .kernel = listed, .cores = scope.cores};
    struct points points;
    if (!read_kind(&scope, err) || !read_points(&alone, &points, MOST_CASES - inclusion->count, err)) return false;
    for (size_t i = 0; i < points.count; i++) {
        scope.point = join(outer, points.items[i]);
        const char *id = point_id(&scope, scope.point);
        const struct toml_node *other = map_get(&inclusion->ids, id);
        if (other == listed) continue; /* they differed only in a parameter that the suite gives */
        if (other) return toml_fail(err, listed, "two cases have the id %s", id);
        map_put(scope.arena, &inclusion->ids, id, (void *)listed);
        struct bench_case *added = ARENA_PUSH(scope.arena, inclusion->cases, inclusion->count);
        if (!read_case(&scope, added, err)) return fail_context(err, "case %s", id);
        added->unlisted = inclusion->bench->unlisted;
    }
    return true;
}

static bool read_file(struct inclusion *inclusion, const struct toml_node *file, struct error *err) {
    const struct scope *outer = inclusion->bench->scope;
    const struct kernel_table *table = scope_table(outer);
    const struct toml_node *kernels = toml_get(file, "kernel");
    struct arena *arena = outer->arena;
    struct toml_node *merged = arena_alloc(arena, kernels->count, sizeof *merged);
    struct function *including = arena_alloc(arena, 1, sizeof *including);
    struct strings names = {0};
    bool matched = false;
    *including = inclusion->bench->function;
    for (size_t i = 0; i < kernels->count; i++) merged[i] = merge(outer, &kernels->items[i]);
    struct scope scope = {arena,
                          outer->suite,
                          table_with_kernels(arena, outer->top, merged, kernels->count),
                          .kinds = outer->kinds,
                          .cores = outer->cores,
                          .including = including};
    for (size_t i = 0; i < kernels->count; i++) {
        scope.kernel = &merged[i];
        scope.kernel_name = toml_get(&kernels->items[i], "name")->text;
        strings_push(arena, &names, scope.kernel_name);
        matched |= table_matches(table, scope.kernel_name);
        if (table_keeps(table, scope.kernel_name) && !read_listed(inclusion, scope, &kernels->items[i], err))
            return false;
    }
    if (matched) return true;
    error_set(err, ERR_INPUT, "%s lists no kernel \"%s\"", file->origin, outer->kernel_name);
    return suggest_hint(err, outer->kernel_name, names);
}

bool suite_include(const struct bench_case *bench, const struct toml_node *file, struct bench_case **cases,
                   size_t *count, struct error *err) {
    struct inclusion inclusion = {.bench = bench};
    if (!check_file(bench->scope, file, err) || !read_file(&inclusion, file, err)) return false;
    if (*count + inclusion.count > MOST_CASES)
        return toml_fail(err, file, "the suite has more than %d cases", MOST_CASES);
    for (size_t i = 0; i < inclusion.count; i++) *ARENA_PUSH(bench->scope->arena, *cases, *count) = inclusion.cases[i];
    return true;
}
