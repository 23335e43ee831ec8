/* The keys that say where a kernel's code comes from. */
#include "harness/suite/kind.h"
#include "harness/suite/scope.h"
#include "harness/suite/template.h"
#include "harness/worker/protocol.h"

static const double DEFAULT_BUILD_TIMEOUT = 30 * 60;

bool read_variable(const struct scope *scope, struct strings *env, const struct toml_node *node, struct error *err) {
    if (!*node->key || strchr(node->key, '=')) return toml_fail(err, node, "\"%s\" cannot name a variable", node->key);
    if (threads_own_variable(node->key)) {
        toml_set_error(err, node, "%s is set by the harness, which owns thread counts and pinning", node->key);
        return fail_hint(err, "use the threads parameter: params = { threads = [1, 2] }");
    }
    const char *value = NULL;
    if (node->type == TOML_NUMBER) {
        value = arena_printf(scope->arena, "%.15Lg", node->number);
    } else {
        if (!toml_expect(node, TOML_STRING, err)) return false;
        if (!template_expand(scope, &value, node->text, true, err)) return toml_fail_here(err, node);
    }
    strings_printf(scope->arena, env, "%s=%s", node->key, value);
    return true;
}

static bool read_env(const struct scope *scope, struct strings *env, const struct toml_node *table, struct error *err) {
    if (table && !toml_expect(table, TOML_TABLE, err)) return false;
    for (size_t i = 0; table && i < table->count; i++)
        if (!read_variable(scope, env, &table->items[i], err)) return false;
    return true;
}

bool read_kind(struct scope *scope, struct error *err) {
    const struct toml_node *node = scope_get(scope, "kind");
    struct strings names = {0};
    const char *name = "c";
    size_t index = 0;
    for (size_t i = 0; scope->kinds[i]; i++) strings_push(scope->arena, &names, scope->kinds[i]->name);
    if (!read_plain(&name, node, err) || !toml_choose(&index, node, name, names, err)) return false;
    scope->kind = scope->kinds[index];
    for (size_t i = 0; i < scope->kernel->count; i++) {
        const struct toml_node *key = &scope->kernel->items[i];
        if (!kind_takes(scope->kinds, scope->kind, key->key))
            return toml_fail(err, key, "%s does not apply to kind %s", key->key, scope->kind->name);
    }
    return true;
}

/* Flags are often typed as one string; a list keeps a space inside a flag. */
static bool read_flags(const struct scope *scope, struct strings *flags, const struct toml_node *node,
                       struct error *err) {
    if (!node || node->type != TOML_STRING) return read_texts(scope, flags, node, err);
    struct strings words = strings_split(scope->arena, node->text, " \t\n");
    *flags = (struct strings){0};
    for (size_t i = 0; i < words.count; i++)
        if (!template_expand_word(scope, flags, words.items[i], err)) return toml_fail_here(err, node);
    return true;
}

/* A member of `table`; or without one, of the kernel or else of the suite. */
static const struct toml_node *member(const struct scope *scope, const struct toml_node *table, const char *key) {
    return table ? toml_get(table, key) : scope_get(scope, key);
}

static bool read_compile_keys(const struct scope *scope, struct function *function, const struct toml_node *table,
                              struct error *err) {
    return read_text(scope, &function->compiler, member(scope, table, "compiler"), err) &&
           read_flags(scope, &function->cflags, member(scope, table, "cflags"), err) &&
           read_flags(scope, &function->ldflags, member(scope, table, "ldflags"), err) &&
           read_flags(scope, &function->pkg_config, member(scope, table, "pkg_config"), err);
}

/* `source` and `library` are alternatives, so naming either drops an inherited other. */
static bool read_code(const struct scope *scope, struct function *function, const struct toml_node *table,
                      struct error *err) {
    const struct toml_node *source = member(scope, table, "source"), *library = member(scope, table, "library");
    if (source && library) return toml_fail(err, library, "give either source or library, not both");
    if (!source && !library) return true;
    function->sources = (struct strings){0};
    function->library = NULL;
    return read_texts(scope, &function->sources, source, err) && read_text(scope, &function->library, library, err);
}

static bool read_generator(const struct scope *scope, struct function *function, struct error *err) {
    if (!read_toolchain(scope, function, scope_get(scope, "toolchain"), err)) return false;
    if (!read_texts(scope, &function->generate, scope_get(scope, "generate"), err)) return false;
    if (function->generate.count) function->including = scope->including;
    return read_texts(scope, &function->depends, scope_get(scope, "depends"), err) &&
           read_duration(&function->build_timeout, scope_get(scope, "build_timeout"), err) &&
           read_env(scope, &function->env, toml_get(scope->top, "env"), err) &&
           read_env(scope, &function->env, toml_get(scope->kernel, "env"), err);
}

bool read_toolchain(const struct scope *scope, struct function *function, const struct toml_node *node,
                    struct error *err) {
    if (!read_text(scope, &function->toolchain, node, err)) return false;
    return !node || !strchr(function->toolchain, '/') || toml_fail(err, node, "toolchain is a name, not a path");
}

static bool read_origin(const struct scope *scope, struct function *function, struct error *err) {
    bool own = toml_get(scope->kernel, "source") || toml_get(scope->kernel, "library");
    if (!read_code(scope, function, own ? scope->kernel : NULL, err)) return false;
    if (!function->sources.count && !function->library && !scope->kind->finds_code)
        return toml_fail(err, scope->kernel, "kernel %s has neither source nor library", scope->kernel_name);
    if (!read_generator(scope, function, err)) return false;
    if (!function->generate.count && function->library && strpbrk(function->library, MARK_OUT))
        return toml_fail(err, scope_get(scope, "library"), "library lies in {out}, but no generate command writes it");
    return true;
}

bool read_function(const struct scope *scope, struct function *function, struct error *err) {
    const struct toml_node *symbol = scope_get(scope, "symbol");
    *function = (struct function){
        .kind = scope->kind,
        .symbol = scope->kernel_name,
        .symbol_is_default = !symbol,
        .build_timeout = DEFAULT_BUILD_TIMEOUT,
    };
    if (scope_include(scope)) return read_generator(scope, function, err) && read_include(scope, function, err);
    return read_text(scope, &function->symbol, symbol, err) && read_origin(scope, function, err) &&
           read_compile_keys(scope, function, NULL, err) && read_args(scope, function, err) &&
           read_state(scope, function, err) && (!scope->kind->read || scope->kind->read(scope, function, err));
}

bool read_reference(const struct scope *scope, struct function *function, const struct toml_node *table,
                    struct error *err) {
    if (!read_code(scope, function, table, err)) return false;
    if (toml_get(table, "source") || toml_get(table, "library")) {
        function->kind = kind_find(scope->kinds, "c");
        function->details = NULL;
        function->state.is_optional = true;
        function->settings = (struct strings){0};
        if (!template_mentions(function->library ? STRINGS(scope->arena, function->library) : function->sources,
                               MARK_OUT))
            function->generate = (struct strings){0};
    }
    function->symbol_is_default = false;
    function->only_checks = true;
    return read_compile_keys(scope, function, table, err) &&
           read_text(scope, &function->symbol, toml_get(table, "symbol"), err);
}
