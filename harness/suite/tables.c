/* [[kernel]] tables that stand for many kernels, and the tables that override their keys for some of those. */
#include "harness/suite/kind.h"
#include "harness/suite/scope.h"

#include <fnmatch.h>
#include <stdlib.h>

enum { MOST_PATTERNS = 256 };

static const char *name_of(const struct toml_node *table) {
    return toml_get(table, "name")->text;
}

static bool looks_like_pattern(const struct toml_node *table) {
    return strpbrk(name_of(table), "*?[") != NULL;
}

static bool is_code_key(const char *key) {
    return text_equal(key, "source") || text_equal(key, "library");
}

static const struct toml_node *code_of(const struct toml_node *table) {
    return toml_get(table, "source") ? toml_get(table, "source") : toml_get(table, "library");
}

static struct toml_node add_missing(struct arena *arena, const struct toml_node *table, const struct toml_node *more) {
    struct toml_node merged = *table;
    merged.items = arena_alloc(arena, table->count + more->count + 1, sizeof *merged.items);
    for (size_t i = 0; i < table->count; i++) merged.items[i] = table->items[i];
    for (const struct toml_node *item = more->items; item < more->items + more->count; item++)
        if (!toml_get(table, item->key) && !(is_code_key(item->key) && code_of(table)))
            merged.items[merged.count++] = *item;
    return merged;
}

struct toml_node table_inherit(struct arena *arena, const struct toml_node *table, const struct toml_node *defaults) {
    struct toml_node merged = add_missing(arena, table, defaults);
    const struct toml_node *own = toml_get(table, "env"), *inherited = toml_get(defaults, "env");
    if (own && inherited && own->type == TOML_TABLE && inherited->type == TOML_TABLE)
        merged.items[own - table->items] = add_missing(arena, own, inherited);
    return merged;
}

struct toml_node table_without(struct arena *arena, const struct toml_node *table, struct strings keys) {
    struct toml_node rest = *table;
    rest.items = arena_alloc(arena, table->count + 1, sizeof *rest.items);
    rest.count = 0;
    for (size_t i = 0; i < table->count; i++)
        if (!strings_contain(keys, table->items[i].key)) rest.items[rest.count++] = table->items[i];
    return rest;
}

const struct toml_node *table_with_kernels(struct arena *arena, const struct toml_node *top, struct toml_node *kernels,
                                           size_t count) {
    struct toml_node list = {TOML_ARRAY, top->line, top->origin, "kernel", .items = kernels, .count = count};
    struct toml_node *result = arena_alloc(arena, 1, sizeof *result);
    struct toml_node rest = table_without(arena, top, STRINGS(arena, "kernel"));
    *result = add_missing(arena, &rest, &(struct toml_node){.items = &list, .count = 1});
    return result;
}

/* Of strings and lists of them. A value of another type is refused when it is read. */
static bool says_the_same(const struct toml_node *a, const struct toml_node *b) {
    if (!b || !text_equal(a->key, b->key) || toml_list_count(a) != toml_list_count(b)) return false;
    for (size_t i = 0; i < toml_list_count(a); i++) {
        const struct toml_node *x = toml_list_item(a, i), *y = toml_list_item(b, i);
        if (x->type != TOML_STRING || y->type != TOML_STRING || !text_equal(x->text, y->text)) return false;
    }
    return true;
}

static const struct toml_node *origin_key(const struct toml_node *table, const struct toml_node *top, const char *key) {
    const struct toml_node *own = is_code_key(key) ? code_of(table) : toml_get(table, key);
    return own ? own : is_code_key(key) ? code_of(top) : toml_get(top, key);
}

/* A table that takes its code from elsewhere is a kernel of its own, whatever its name. */
static bool overrides(const struct toml_node *table, const struct toml_node *pattern, const struct toml_node *top) {
    static const char *const keys[] = {"kind", "library", "generate", "include"};
    if (text_equal(name_of(table), name_of(pattern)) || fnmatch(name_of(pattern), name_of(table), 0) != 0) return false;
    for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
        const struct toml_node *own = origin_key(table, top, keys[i]);
        if (own && !says_the_same(own, origin_key(pattern, top, keys[i]))) return false;
    }
    return true;
}

/* With `args` or `symbol` a name is taken as it is written, as it always was: "a*b" may be a product. */
static bool read_is_pattern(struct scope scope, struct kernel_table *table, struct error *err) {
    scope.kernel = table->merged;
    if (!looks_like_pattern(table->merged)) return true;
    if (!read_kind(&scope, err)) return false;
    const struct toml_node *given = scope_get(&scope, "args") ? scope_get(&scope, "args") : scope_get(&scope, "symbol");
    table->is_pattern = scope_include(&scope) || (scope.kind->has_signatures && !given);
    if (table->is_pattern || !scope.kind->has_signatures || !text_equal(name_of(table->merged), "*")) return true;
    toml_set_error(err, given, "%s does not apply to name = \"*\", whose kernels are read from the library",
                   given->key);
    return fail_hint(err, "move %s into the tables that name one kernel", given->key);
}

struct patterns {
    struct kernel_table *items[MOST_PATTERNS]; /* the shortest first */
    size_t count;
};

static bool settle(const struct scope *scope, struct kernel_table *table, struct patterns *patterns,
                   struct error *err) {
    for (size_t i = patterns->count; i-- > 0;) {
        struct kernel_table *pattern = patterns->items[i];
        if (!overrides(table->merged, pattern->merged, scope->top)) continue;
        *table->merged = table_inherit(scope->arena, table->merged, pattern->merged);
        *ARENA_PUSH(scope->arena, pattern->overridden_by, pattern->override_count) = table;
        table->overrides = true;
    }
    if (!read_is_pattern(*scope, table, err)) return false;
    if (!table->is_pattern) return true;
    if (patterns->count == MOST_PATTERNS)
        return toml_fail(err, table->written, "more than %d names are patterns", MOST_PATTERNS);
    patterns->items[patterns->count++] = table;
    return true;
}

/* A pattern comes before all that it may match. Of equals, the first in the file is the last here, and so tried first.
 */
static int by_generality(const void *a, const void *b) {
    const struct kernel_table *x = *(struct kernel_table *const *)a, *y = *(struct kernel_table *const *)b;
    size_t first = looks_like_pattern(x->written) ? strlen(name_of(x->written)) : SIZE_MAX;
    size_t second = looks_like_pattern(y->written) ? strlen(name_of(y->written)) : SIZE_MAX;
    return first != second ? (first > second) - (first < second) : (x < y) - (x > y);
}

bool read_tables(struct scope *scope, struct error *err) {
    const struct toml_node *kernels = toml_get(scope->top, "kernel");
    struct toml_node *merged = arena_alloc(scope->arena, kernels->count, sizeof *merged);
    struct kernel_table *tables = arena_alloc(scope->arena, kernels->count, sizeof *tables);
    struct kernel_table **order = arena_alloc(scope->arena, kernels->count, sizeof(struct kernel_table *));
    struct patterns patterns = {0};
    for (size_t i = 0; i < kernels->count; i++) {
        merged[i] = kernels->items[i];
        tables[i] = (struct kernel_table){&kernels->items[i], .merged = &merged[i]};
        order[i] = &tables[i];
    }
    qsort(order, kernels->count, sizeof(struct kernel_table *), by_generality);
    for (size_t i = 0; i < kernels->count; i++)
        if (!settle(scope, order[i], &patterns, err)) return false;
    scope->top = table_with_kernels(scope->arena, scope->top, merged, kernels->count);
    scope->tables = tables;
    return true;
}

const struct kernel_table *scope_table(const struct scope *scope) {
    return scope->tables && scope->kernel ? &scope->tables[scope->kernel - scope->tables->merged] : NULL;
}

bool table_matches(const struct kernel_table *table, const char *kernel) {
    const char *name = name_of(table->merged);
    return table->is_pattern ? fnmatch(name, kernel, 0) == 0 : text_equal(name, kernel);
}

bool table_keeps(const struct kernel_table *table, const char *kernel) {
    for (size_t i = 0; i < table->override_count; i++)
        if (table_matches(table->overridden_by[i], kernel)) return false;
    return table_matches(table, kernel);
}

bool case_may_have_kernel(const struct bench_case *bench, const char *kernel) {
    return bench->is_pattern ? table_keeps(scope_table(bench->scope), kernel) : text_equal(bench->kernel, kernel);
}
