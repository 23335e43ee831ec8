/* Kind "hat": the functions of a HAT package, as Accera builds them. They are called as C functions. */
#include "harness/kinds/hat/hat.h"

#include <math.h>
#include <stdlib.h>

/* Discovery has given the case a parameter for each scalar. */
static bool fill_scalar(const struct scope *scope, struct arg *arg, struct error *err) {
    struct param param = scope_param(scope, arg->name);
    arg->value = param.number;
    return (param.is_number && dtype_holds(arg->type, param.number)) ||
           toml_fail(err, scope->kernel, "parameter %s is %s, which that argument's %s cannot hold", arg->name,
                     param.text, arg->type->name);
}

static bool fill_size(const struct scope *scope, struct arg *arg, struct strings factors, struct error *err) {
    long double count = 1;
    arg->rank = factors.count <= MOST_DIMENSIONS ? factors.count : 1;
    for (size_t i = 0; i < factors.count; i++) {
        struct param param = scope_param(scope, factors.items[i]);
        long double size = param.name ? param.number : strtold(factors.items[i], NULL);
        if (size < 1 || size != floorl(size))
            return toml_fail(err, scope->kernel, "%s, a dimension of %s, is not a whole number above 0",
                             factors.items[i], arg->name);
        count *= size;
        if (count > MOST_ELEMENTS) return toml_fail(err, scope->kernel, "%s has more than 2^48 elements", arg->name);
        if (i < arg->rank) arg->shape[i] = (int64_t)size;
    }
    arg->count = (size_t)count;
    if (arg->rank == 1) arg->shape[0] = (int64_t)count;
    return true;
}

static bool fill_buffer(const struct scope *scope, struct arg *arg, const struct hat_arg *declared,
                        const struct toml_node *table, struct error *err) {
    if (declared->layout == HAT_RUNTIME && !fill_size(scope, arg, declared->factors, err)) return false;
    if (!read_overridden_role(scope, arg, table, err) || !read_content(scope, arg, table, err)) return false;
    if (declared->is_bool && !toml_get(table, "range") && arg->fill != FILL_PERMUTATION) arg->high = 2;
    return true;
}

static bool fill_args(const struct scope *scope, struct function *function, const struct hat_kernel *kernel,
                      struct error *err) {
    const struct hat_function *declared = kernel->choice->function;
    struct strings names = {0};
    function->arg_count = declared->arg_count;
    function->args = arena_alloc(scope->arena, declared->arg_count + 1, sizeof *function->args);
    for (size_t i = 0; i < declared->arg_count; i++) {
        struct arg *arg = &function->args[i];
        *arg = declared->args[i].arg;
        const struct toml_node *table = toml_get(kernel->override, arg->name);
        if (declared->args[i].layout != HAT_VALUE) {
            if (!fill_buffer(scope, arg, &declared->args[i], table, err)) return false;
        } else if (table) {
            toml_set_error(err, table, "%s is not a buffer", arg->name);
            return fail_hint(err, "a scalar is a parameter: params = { %s = [1, 2] }", arg->name);
        }
        if (arg->role == ROLE_SCALAR && !fill_scalar(scope, arg, err)) return false;
        if (strings_contain(names, arg->name))
            return toml_fail(err, kernel->override, "the name %s is taken", arg->name);
        strings_push(scope->arena, &names, arg->name);
    }
    return true;
}

static bool read_keys(const struct scope *scope, struct function *function, struct error *err) {
    const struct toml_node *package = scope_get(scope, "package");
    struct hat_kernel *kernel = arena_alloc(scope->arena, 1, sizeof *kernel);
    *kernel = (struct hat_kernel){
        .override = scope_get(scope, "override"),
        .point = scope->point,
        .threads = (unsigned)scope_param(scope, "threads").number,
        .choice = scope->found ? scope->found->details : NULL,
    };
    function->details = kernel;
    function->undiscovered = !scope->found;
    if (!package) return toml_fail(err, scope->kernel, "kernel %s has no package, its .hat file", scope->kernel_name);
    if (!read_text(scope, &kernel->path, package, err)) return false;
    if (!function->generate.count && strpbrk(kernel->path, MARK_OUT))
        return toml_fail(err, package, "package lies in {out}, but no generate command writes it");
    if (kernel->override && !toml_expect(kernel->override, TOML_TABLE, err)) return false;
    if (!scope->found || scope->found->problem) return true;
    function->symbol = kernel->choice->function->symbol;
    function->symbol_is_default = true; /* so that the C library cannot stand in for it */
    return fill_args(scope, function, kernel, err);
}

const struct kind hat_kind = {
    .name = "hat",
    .engine = "batches",
    .caller = "c",
    .keys = KEYS("package", "override"),
    .refused = KEYS("source", "library", "args", "returns"),
    .finds_code = true,
    .read = read_keys,
    .discover = hat_discover,
    .build = hat_build,
    .glue = c_glue,
    .name_entries = c_name_entries,
};
