/* From a Relax function's signature to the buffers of a case. */
#include "harness/kinds/tvm/entry.h"
#include "harness/kinds/tvm/entry_layout.h"
#include "harness/kinds/tvm/relax_signature.h"

#include <math.h>
#include <stdlib.h>

/* Where a function has more tensors than a case has buffers, so many keep their own, and the rest share a few. */
enum { LEADING_TENSORS = 8, MOST_TENSORS = 4096, MOST_NESTING = 16 };

struct buffer_plan {
    enum role role;
    double fan_in; /* of a matrix of weights, or the largest of several; else 0 */
    size_t shared_bytes;
};

struct plan {
    struct arena *arena;
    struct tvm_signature signature; /* a parameter for each buffer */
    struct buffer_plan *buffers;
    size_t buffer_count;
    struct text layout;
    bool shares;
};

/* An empty tuple counts too, so that the count bounds the work of any walk. */
static size_t count_values(const struct relax_value *value, size_t depth) {
    size_t count = !value->count;
    for (size_t i = 0; i < value->count && count <= MOST_TENSORS; i++)
        count += depth < MOST_NESTING ? count_values(value->items[i], depth + 1) : MOST_TENSORS + 1;
    return count;
}

/* The product of the sizes from that axis on; 0 if one is symbolic. */
static double elements_from(struct strings shape, size_t axis) {
    double count = 1;
    for (; axis < shape.count; axis++) {
        char *end = NULL;
        count *= (double)strtoull(shape.items[axis], &end, 10);
        if (*end) return 0;
    }
    return count;
}

static size_t add_buffer(struct plan *plan, struct tvm_parameter tensor, const char *name, enum role role) {
    tensor.name = name;
    *ARENA_PUSH(plan->arena, plan->signature.parameters, plan->signature.count) = tensor;
    *ARENA_PUSH(plan->arena, plan->buffers, plan->buffer_count) = (struct buffer_plan){.role = role};
    return plan->buffer_count - 1;
}

static size_t add_part(struct plan *plan, const struct tvm_parameter *tensor, const struct dtype *type) {
    const char *name = arena_printf(plan->arena, "%s.%s", tensor->shape.count > 1 ? "matrices" : "vectors", type->name);
    size_t at = LEADING_TENSORS;
    while (at < plan->buffer_count && !text_equal(plan->signature.parameters[at].name, name)) at++;
    if (at == plan->buffer_count) add_buffer(plan, *tensor, name, ROLE_IN);
    size_t bytes = plan->buffers[at].shared_bytes += layout_room(type->size * (size_t)elements_from(tensor->shape, 0));
    plan->signature.parameters[at].shape = STRINGS(plan->arena, arena_printf(plan->arena, "%zu", bytes / type->size));
    return at;
}

static void add_input(struct plan *plan, const struct tvm_parameter *tensor, const char *name) {
    const struct dtype *type = dtype_find(tensor->type);
    double count = elements_from(tensor->shape, 0);
    bool is_part = plan->shares && plan->buffer_count >= LEADING_TENSORS && type && !dtype_is_integer(type) &&
                   count > 0 && count <= MOST_ELEMENTS && tensor->shape.count <= MOST_DIMENSIONS;
    size_t at = is_part ? add_part(plan, tensor, type) : add_buffer(plan, *tensor, name, ROLE_IN);
    if (at && tensor->shape.count > 1)
        plan->buffers[at].fan_in = fmax(plan->buffers[at].fan_in, elements_from(tensor->shape, 1));
    text_printf(&plan->layout, "%zu", at);
    if (is_part) text_printf(&plan->layout, "%c", LAYOUT_PART);
    for (size_t i = 0; is_part && i < tensor->shape.count; i++)
        text_printf(&plan->layout, "%c%s", LAYOUT_SIZE, tensor->shape.items[i]);
}

static bool fail_unknown(const char *name, struct error *err) {
    error_set(err, ERR_FAILED, "the library does not tell that %s is a tensor of some shape and type", name);
    return fail_hint(err, "give args: the function's parameters, and then the tensors that it returns");
}

static bool add_parameter(struct plan *plan, const struct relax_value *value, const char *name, size_t place,
                          struct error *err) {
    if (place) text_printf(&plan->layout, "%c", LAYOUT_NEXT);
    if (value->kind == VALUE_TENSOR) {
        add_input(plan, &value->tensor, name);
        return true;
    }
    if (value->kind != VALUE_TUPLE) {
        text_printf(&plan->layout, "%c", LAYOUT_NONE);
        return !value->is_used || fail_unknown(name, err);
    }
    text_printf(&plan->layout, "%c", LAYOUT_OPEN);
    for (size_t i = 0; i < value->count; i++)
        if (!add_parameter(plan, value->items[i], arena_printf(plan->arena, "%s.%zu", name, i), i, err)) return false;
    text_printf(&plan->layout, "%c", LAYOUT_CLOSE);
    return true;
}

static bool add_result(struct plan *plan, const struct relax_value *value, const char *name, struct error *err) {
    if (value->kind == VALUE_UNKNOWN) return fail_unknown(name, err);
    if (value->kind == VALUE_TENSOR) add_buffer(plan, value->tensor, name, ROLE_OUT);
    for (size_t i = 0; i < value->count; i++)
        if (!add_result(plan, value->items[i], arena_printf(plan->arena, "%s.%zu", name, i), err)) return false;
    return true;
}

static bool make_plan(struct plan *plan, const struct relax_signature *signature, struct error *err) {
    size_t count = count_values(signature->result, 0);
    for (size_t i = 0; i < signature->names.count && count <= MOST_TENSORS; i++)
        count += count_values(signature->parameters[i], 0);
    if (count > MOST_TENSORS)
        return fail(err, ERR_SKIPPED, "it has more than %d tensors, or tuples that are nested more than %d deep",
                    MOST_TENSORS, MOST_NESTING);
    plan->shares = count > MOST_ARGS;
    for (size_t i = 0; i < signature->names.count; i++)
        if (!add_parameter(plan, signature->parameters[i], signature->names.items[i], i, err)) return false;
    return add_result(plan, signature->result, "output", err);
}

/* Weights between 0 and 1 would let the values grow with each layer, up to infinity. */
static void scale_weights(const struct scope *scope, struct function *function, const struct plan *plan) {
    const struct toml_node *override = scope_get(scope, "override");
    for (size_t i = 0; i < plan->buffer_count; i++) {
        struct arg *arg = &function->args[i];
        if (!plan->buffers[i].fan_in || dtype_is_integer(arg->type) || arg->fill != FILL_RANDOM ||
            toml_get(toml_get(override, plan->signature.parameters[i].name), "range") ||
            toml_get(toml_get(override, tvm_place_name(scope->arena, i)), "range"))
            continue;
        arg->high = sqrt(3 / plan->buffers[i].fan_in);
        arg->low = -arg->high;
    }
}

static bool check_override(const struct scope *scope, const struct plan *plan, struct error *err) {
    const struct kernel_table *table = scope_table(scope);
    const struct toml_node *own = toml_get(table ? table->written : scope->kernel, "override");
    struct strings names = {0};
    for (size_t i = 0; i < plan->buffer_count; i++)
        STRINGS_APPEND(scope->arena, &names, plan->signature.parameters[i].name, tvm_place_name(scope->arena, i));
    if (!own || toml_check_keys(own, names, err)) return true;
    err->kind = ERR_FAILED; /* it may be the library that has changed */
    return false;
}

bool tvm_entry_bind(const struct scope *scope, struct function *function, const struct relax_signature *signature,
                    struct error *err) {
    struct plan plan = {.arena = scope->arena};
    bool ok = make_plan(&plan, signature, err);
    STRINGS_APPEND(scope->arena, &function->words, LAYOUT_KEY, text_finish(&plan.layout, scope->arena));
    if (!ok || !check_override(scope, &plan, err)) return false;
    enum role *roles = arena_alloc(scope->arena, plan.buffer_count + 1, sizeof *roles);
    struct scope with_roles = *scope;
    with_roles.roles = roles;
    for (size_t i = 0; i < plan.buffer_count; i++) roles[i] = plan.buffers[i].role;
    if (!tvm_bind_arguments(&with_roles, function, &plan.signature, false, err)) return false;
    scale_weights(scope, function, &plan);
    return true;
}
