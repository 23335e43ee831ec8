#include "harness/kinds/tvm/entry.h"

#include "harness/kinds/tvm/discover.h"
#include "harness/kinds/tvm/entry_layout.h"
#include "harness/kinds/tvm/relax_signature.h"
#include "harness/suite/model.h"

/* One that other tables share may be meant for the kernels. */
static const struct toml_node *own_key(const struct scope *scope, const char *key) {
    const struct kernel_table *table = scope_table(scope);
    return toml_get(table ? table->written : scope->kernel, key);
}

static bool choose_runtime(const struct scope *scope, struct function *function, struct error *err) {
    const char *runtime = function->details;
    if (runtime && !text_equal(runtime, "builtin")) return true;
    function->details = "imported";
    if (runtime && own_key(scope, "runtime"))
        return toml_fail(err, own_key(scope, "runtime"), "entry needs TVM's own runtime, which has the VM");
    if (function->generate.count) return true;
    toml_set_error(err, scope_get(scope, "entry"), "entry needs TVM's own runtime, and no generator loads one");
    return fail_hint(err, "give its path, as in runtime = \"{repo}/build/lib/libtvm_runtime.so\"");
}

/* The outputs are what the function returns, and all others its parameters. */
static bool lay_out_args(const struct scope *scope, struct function *function, struct error *err) {
    struct arena *arena = scope->arena;
    struct text layout = {0};
    for (const struct arg *arg = function->args; arg < function->args + function->arg_count; arg++)
        if (arg->span)
            return toml_fail(err, scope_get(scope, "args"), "%s has strides, but the VM's tensors are dense",
                             arg->name);
    for (size_t i = 0; i < function->arg_count; i++) {
        if (function->args[i].role == ROLE_OUT) continue;
        if (layout.length) text_printf(&layout, "%c", LAYOUT_NEXT);
        text_printf(&layout, "%zu", i);
    }
    STRINGS_APPEND(arena, &function->words, LAYOUT_KEY, text_finish(&layout, arena));
    return true;
}

bool tvm_entry_read(const struct scope *scope, struct function *function, struct error *err) {
    const struct toml_node *entry = scope_get(scope, "entry"), *override = scope_get(scope, "override");
    const struct kernel_table *table = scope_table(scope);
    if (table && table->is_pattern) {
        toml_set_error(err, entry, "entry does not apply to a name that stands for many kernels");
        return fail_hint(err, "give it a [[kernel]] table of its own");
    }
    if (scope_get(scope, "symbol")) return toml_fail(err, entry, "give either entry or symbol, not both");
    if (scope_get(scope, "returns")) return toml_fail(err, entry, "returns does not apply to an entry");
    if (!read_text(scope, &function->symbol, entry, err) || !choose_runtime(scope, function, err)) return false;
    function->symbol_is_default = false;
    STRINGS_APPEND(scope->arena, &function->settings, MODEL_SETTING, "tvm-vm");
    if (scope_get(scope, "args")) {
        if (own_key(scope, "override")) return toml_fail(err, override, "give either args or override, not both");
        return lay_out_args(scope, function, err);
    }
    if (override && !toml_expect(override, TOML_TABLE, err)) return false;
    function->undiscovered = function->keeps_id = !scope->found;
    return !scope->found || tvm_entry_bind(scope, function, scope->found->details, err);
}

static bool read_program(const struct builder *builder, struct relax_program *program, struct error *err) {
    SCRATCH_ARENA(scratch);
    struct builder own = *builder;
    struct build build;
    struct elf_file file;
    const uint8_t *bytes = NULL;
    size_t length = 0;
    if (!build_begin(&own, &build, err) || !build_sources(&own, &build, err) ||
        !elf_file_open(&scratch, &file, build.program.library, err))
        return false;
    for (const struct elf_symbol *symbol = file.symbols; symbol < file.symbols + file.dynamic_count; symbol++)
        if (symbol->is_exported && text_equal(symbol->name, "__tvm_ffi__library_bin"))
            bytes = elf_file_bytes(&file, symbol->value, &length);
    return relax_program_parse(builder->arena, program, bytes, bytes ? length : 0, err);
}

bool tvm_entry_discover(const struct builder *builder, struct found **found, size_t *count, struct error *err) {
    struct arena *arena = builder->arena;
    struct relax_signature *signature = arena_alloc(arena, 1, sizeof *signature);
    struct relax_program program;
    const json_t *listed = NULL;
    if (!read_program(builder, &program, err) || !tvm_read_functions(builder, &listed, err)) return false;
    struct library_functions kernels = tvm_parse_functions(arena, listed);
    if (!relax_signature_find(arena, signature, &program, &kernels.signatures, builder->function->symbol, err))
        return false;
    *ARENA_PUSH(arena, *found, *count) = (struct found){.details = signature};
    return true;
}
