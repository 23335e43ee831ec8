#include "harness/tensor/problem.h"

#include "base/suggest.h"

void problem_shape(struct arg *arg, const struct notation *notation, size_t tensor, const int64_t *sizes) {
    const struct access *access = &notation->first[tensor];
    arg->rank = access->order;
    arg->count = 1;
    for (size_t i = 0; i < access->order; i++) {
        arg->shape[i] = sizes[access->indices[i]];
        arg->count *= (size_t)arg->shape[i];
        if (arg->count > MOST_ENTRIES) arg->count = 0;
    }
}

/* The result is the output of its name, or else the only one. */
static bool find_arg(struct arena *arena, size_t *found, const char *name, bool is_result, const struct arg *args,
                     size_t arg_count, struct error *err) {
    struct strings names = {0};
    for (size_t i = 0; i < arg_count; i++) {
        const struct arg *arg = &args[i];
        if (is_result ? !arg_is_output(arg) : !arg_is_input(arg)) continue;
        *found = i;
        if (text_equal(arg->name, name)) return true;
        strings_push(arena, &names, arg->name);
    }
    if (is_result && names.count == 1) return true;
    error_set(err, ERR_INPUT, "no %s is named %s", is_result ? "output" : "input", name);
    return suggest_hint(err, name, names);
}

static bool take_sizes(struct problem *problem, const struct access *access, const struct arg *args,
                       struct error *err) {
    const struct arg *arg = &args[problem->operands[access->tensor].arg];
    if (access->order != arg->rank && (access->order || arg->count != 1))
        return fail(err, ERR_INPUT, "%s has %zu dimensions, but %zu indices here", arg->name, arg->rank, access->order);
    if (arg->count > MOST_ENTRIES)
        return fail(err, ERR_INPUT, "%s has more than %zu elements", arg->name, MOST_ENTRIES);
    for (size_t i = 0; i < access->order; i++) {
        int64_t *size = &problem->sizes[access->indices[i]];
        if (*size && *size != arg->shape[i])
            return fail(err, ERR_INPUT, "index %s runs to %jd in %s, but to %jd elsewhere",
                        problem->notation.indices.items[access->indices[i]], (intmax_t)arg->shape[i], arg->name,
                        (intmax_t)*size);
        *size = arg->shape[i];
    }
    return true;
}

bool problem_of_function(struct arena *arena, struct problem *problem, const char *expression, const struct arg *args,
                         size_t arg_count, struct error *err) {
    const struct notation *notation = &problem->notation;
    if (!notation_parse(arena, &problem->notation, expression, err)) return false;
    for (size_t i = 0; i < notation->tensors.count; i++)
        if (!find_arg(arena, &problem->operands[i].arg, notation->tensors.items[i], !i, args, arg_count, err) ||
            !format_parse(arena, &problem->operands[i].format, "dense", notation->first[i].order, err))
            return false;
    for (const struct node *node = notation->nodes; node < notation->nodes + notation->node_count; node++)
        if (node->kind == NODE_ACCESS && !take_sizes(problem, &node->access, args, err)) return false;
    return take_sizes(problem, &notation->first[0], args, err);
}
