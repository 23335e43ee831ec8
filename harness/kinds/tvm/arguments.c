/* From a signature to the arguments of a call. */
#include "harness/kinds/tvm/signature.h"

#include <ctype.h>
#include <math.h>

const char *tvm_place_name(struct arena *arena, size_t place) {
    return arena_printf(arena, "arg%zu", place);
}

static bool require_value(const struct scope *scope, const char *name, const char *what, struct error *err) {
    if (scope_param(scope, name).is_number) return true;
    error_set(err, ERR_FAILED, "%s has %s %s, and the suite gives no number for it", scope->kernel_name, what, name);
    return fail_hint(err, "make it a parameter, as in params = { %s = [1, 64] }", name);
}

static bool require_symbols(const struct scope *scope, const char *size, struct error *err) {
    for (const char *at = size; *at;) {
        size_t length = identifier_length(at);
        bool is_member = at > size && at[-1] == '.';
        if (length && !is_member && !strchr("(.", at[length] ? at[length] : ' ') &&
            !require_value(scope, arena_strndup(scope->arena, at, length), "the symbolic size", err))
            return false;
        at += length ? length : 1;
    }
    return true;
}

static bool bind_shape(const struct scope *scope, struct arg *arg, const struct tvm_parameter *parameter,
                       struct error *err) {
    long double count = 1;
    arg->rank = parameter->shape.count;
    if (arg->rank > MOST_DIMENSIONS)
        return fail(err, ERR_SKIPPED, "%s has more than %d dimensions", parameter->name, MOST_DIMENSIONS);
    for (size_t i = 0; i < arg->rank; i++) {
        const char *text = parameter->shape.items[i];
        long double size = 0;
        if (text_equal(text, "0"))
            return fail(err, ERR_SKIPPED, "%s is an empty tensor, which is not supported", parameter->name);
        if (!require_symbols(scope, text, err)) return false;
        if (!expression_evaluate(scope, &size, text, err)) {
            error_set(err, ERR_FAILED, "cannot work out %s, a dimension of %s", text, parameter->name);
            return fail_hint(err, "give args in a table that names this kernel");
        }
        if (size < 1 || size != floorl(size))
            return fail(err, ERR_FAILED, "%s, a dimension of %s, is %Lg, not a whole number above 0", text,
                        parameter->name, size);
        count *= size;
        if (count > MOST_ELEMENTS) return fail(err, ERR_FAILED, "%s has more than 2^48 elements", parameter->name);
        arg->shape[i] = (int64_t)size;
    }
    arg->count = (size_t)count;
    return true;
}

/* An integer may be a size or an offset, for which no value is safe. */
static bool bind_scalar(const struct scope *scope, struct arg *arg, const char *name, struct error *err) {
    arg->role = ROLE_SCALAR;
    arg->value = 1;
    if (!dtype_is_integer(arg->type) && !scope_param(scope, name).name) return true;
    if (!require_value(scope, name, "the scalar argument", err)) return false;
    arg->value = scope_param(scope, name).number;
    return dtype_holds(arg->type, arg->value) ||
           fail(err, ERR_FAILED, "parameter %s is %Lg, which %s cannot hold", name, arg->value, arg->type->name);
}

static bool bind_parameter(const struct scope *scope, struct arg *arg, const struct tvm_parameter *parameter,
                           struct error *err) {
    *arg = (struct arg){.type = dtype_find(parameter->type), .count = 1};
    if (!arg->type || (!parameter->is_tensor && !arg->type->c_name))
        return fail(err, ERR_SKIPPED, "%s is a %s of type %s, which is not supported", parameter->name,
                    parameter->is_tensor ? "tensor" : "scalar", parameter->type);
    return parameter->is_tensor ? bind_shape(scope, arg, parameter, err)
                                : bind_scalar(scope, arg, parameter->name, err);
}

/* TVM does not check indices, and a signature does not say what is one. So wide integers stay below every extent of
 * the other tensors but 1. They start at 1, since they may as well be divisors. */
static void narrow_to_indices(struct arg *arg, const struct arg *args, size_t count) {
    bool has_others = false, has_extent = false;
    if (!dtype_is_integer(arg->type) || arg->type->size < sizeof(int32_t)) return;
    for (const struct arg *other = args; other < args + count; other++) {
        for (size_t i = 0; other != arg && i < other->rank; i++) {
            has_others = true;
            has_extent |= other->shape[i] > 1;
            if (other->shape[i] > 1) arg->high = fminl(arg->high, (long double)other->shape[i]);
        }
    }
    if (has_others && !has_extent) arg->high = 1;
    arg->low = arg->high > 1;
}

static bool has_content(const struct toml_node *table) {
    return toml_get(table, "fill") || toml_get(table, "range") || toml_get(table, "file");
}

static bool bind_content(const struct scope *scope, struct arg *args, size_t count, size_t place,
                         const struct toml_node *table, struct error *err) {
    struct arg *arg = &args[place];
    arg->role = scope->roles ? (enum role)scope->roles[place] : ROLE_IN;
    if (!read_overridden_role(scope, arg, table, err)) return false;
    arg->role_is_found = !toml_get(table, "role");
    /* One override may serve many kernels, and reach an input of one and the output of another. */
    if (arg->role == ROLE_OUT && !toml_get(table, "role")) return true;
    if (!read_content(scope, arg, table, err)) return false;
    if (arg->role != ROLE_OUT && !has_content(table)) narrow_to_indices(arg, args, count);
    return true;
}

static const char *usable_name(const struct scope *scope, const struct tvm_signature *signature, size_t place) {
    const char *name = signature->parameters[place].name;
    bool usable = *name && !text_equal(name, "return") && text_equal(text_clean(scope->arena, name), name) &&
                  !(text_starts(name, "arg") && isdigit((unsigned char)name[strlen("arg")]));
    for (size_t i = 0; i < place; i++) usable &= !text_equal(signature->parameters[i].name, name);
    return usable ? name : tvm_place_name(scope->arena, place);
}

bool tvm_bind_arguments(const struct scope *scope, struct function *function, const struct tvm_signature *signature,
                        bool by_place, struct error *err) {
    const struct toml_node *override = scope_get(scope, "override");
    size_t count = signature->count;
    if (count > MOST_ARGS) return fail(err, ERR_SKIPPED, "it has more than %d arguments", MOST_ARGS);
    struct arg *args = arena_alloc(scope->arena, count + 1, sizeof *args);
    struct strings names = STRINGS(scope->arena, "return");
    for (size_t i = 0; i < count; i++) {
        if (!bind_parameter(scope, &args[i], &signature->parameters[i], err)) return false;
        args[i].name = by_place ? tvm_place_name(scope->arena, i) : usable_name(scope, signature, i);
    }
    for (size_t i = 0; i < count; i++) {
        const struct toml_node *table = toml_get(override, tvm_place_name(scope->arena, i));
        if (!table) table = toml_get(override, signature->parameters[i].name);
        if (args[i].role != ROLE_SCALAR && !bind_content(scope, args, count, i, table, err)) return false;
        if (strings_contain(names, args[i].name)) return toml_fail(err, override, "the name %s is taken", args[i].name);
        strings_push(scope->arena, &names, args[i].name);
    }
    if (function->arg_count) args[count++] = function->args[function->arg_count - 1];
    function->args = args;
    function->arg_count = count;
    return true;
}
