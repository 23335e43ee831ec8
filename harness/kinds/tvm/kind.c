/* Kind "tvm": a function in a library that export_library wrote. */
#include "harness/kinds/kinds.h"

#include "harness/kinds/tvm/discover.h"
#include "harness/kinds/tvm/entry.h"

/* Without `args` they come from the library. */
static bool read_signature(const struct scope *scope, struct function *function, struct error *err) {
    const struct kernel_table *table = scope_table(scope);
    const struct toml_node *override = scope_get(scope, "override");
    bool is_matched = table && (table->is_pattern || table->overrides);
    /* The library's entry function must not stand in for a kernel that has vanished. */
    if (is_matched) function->symbol_is_default = false;
    if (scope_get(scope, "args")) {
        override = toml_get(table ? table->written : NULL, "override");
        return !override || toml_fail(err, override, "give either args or override, not both");
    }
    if (override && !toml_expect(override, TOML_TABLE, err)) return false;
    function->undiscovered = !scope->found;
    function->keeps_id = !scope->found && !(table && table->is_pattern);
    if (!scope->found || scope->found->problem) return true;
    function->roles_unknown = !scope->roles;
    /* A model's kernels name their arguments after its variables, which any change to the graph numbers anew. */
    return tvm_bind_arguments(scope, function, scope->found->details, is_matched, err);
}

static bool read_keys(const struct scope *scope, struct function *function, struct error *err) {
    const char *runtime = NULL;
    if (!read_text(scope, &runtime, scope_get(scope, "runtime"), err)) return false;
    function->details = runtime;
    return (scope_get(scope, "entry") ? tvm_entry_read : read_signature)(scope, function, err);
}

static bool discover(const struct builder *builder, const struct scope *scope, struct found **found, size_t *count,
                     struct error *err) {
    return scope_get(scope, "entry") ? tvm_entry_discover(builder, found, count, err)
                                     : tvm_discover(builder, scope, found, count, err);
}

static const char *find_loaded(struct strings loaded, const char *name) {
    for (size_t i = 0; i < loaded.count; i++)
        if (text_starts(path_name(loaded.items[i]), name)) return loaded.items[i];
    return NULL;
}

/* TVM's runtime needs libtvm_ffi.so, which its Python package loads first from another wheel. */
static bool find_runtime(const struct builder *builder, struct strings *runtime, const json_t *facts,
                         struct error *err) {
    const char *wanted = builder->function->details, *library = NULL, *ffi = NULL;
    if (!wanted || text_equal(wanted, "builtin")) return true;
    if (text_equal(wanted, "imported")) {
        struct strings loaded = json_read_strings(builder->arena, json_object_get(facts, "libraries"));
        ffi = find_loaded(loaded, "libtvm_ffi.so");
        library = find_loaded(loaded, "libtvm_runtime.so");
        if (!library) library = find_loaded(loaded, "libtvm.so");
        if (!library) return fail(err, ERR_FAILED, "runtime is \"imported\", but no generator loaded TVM's runtime");
    } else {
        library = builder_path(builder, wanted);
        ffi = path_resolve(builder->arena, path_join(builder->arena, path_parent(builder->arena, library),
                                                     "../../tvm_ffi/lib/libtvm_ffi.so"));
    }
    if (ffi) strings_push(builder->arena, runtime, ffi);
    strings_push(builder->arena, runtime, library);
    return true;
}

static bool build_kernel(const struct builder *builder, struct build *build, struct error *err) {
    return build_sources(builder, build, err) &&
           find_runtime(builder, &build->program.runtime, build->generated.facts, err);
}

/* As worker/call.c finds a function. Through its module, which also leads to the embedded blob, a function can call
 * any other by name. */
static void name_entries(struct arena *arena, struct entry_names *names, const char *symbol) {
    names->preferred = arena_printf(arena, "__tvm_ffi_%s", symbol);
    names->entries = STRINGS(arena, symbol, "__tvm_main__", "__tvm_ffi_main", "main");
    names->lookups =
        STRINGS(arena, "__tvm_ffi__library_ctx", "__tvm_ffi_library_ctx", "__tvm_module_ctx", "__TVMFFIFunctionCall",
                "TVMFFIFunctionCall", "__TVMFuncCall", "TVMFuncCall", "__TVMBackendGetFuncFromEnv",
                "TVMBackendGetFuncFromEnv", "__TVMFFIEnvModLookupFromImports", "TVMFFIEnvModLookupFromImports");
}

const struct kind tvm_kind = {.name = "tvm",
                              .engine = "batches",
                              .keys = KEYS("runtime", "override", "entry"),
                              .has_signatures = true,
                              .read = read_keys,
                              .discover = discover,
                              .build = build_kernel,
                              .name_entries = name_entries};
