#include "harness/measure/base_check.h"

#include "base/clock.h"
#include "harness/measure/parts.h"

bool base_check_learn(struct measurement *measurement, const struct other_side *other, const char *commit,
                      struct error *err) {
    struct arena *arena = &measurement->scratch;
    struct dataset *data = &measurement->data;
    struct side *side = NULL;
    const char *name = commit ? arena_printf(arena, "commit %.12s", commit) : "the base";
    double start = clock_now();
    bool ok = measurement_load_other(measurement, &side, other, err) && side_learn(side, err);
    measurement->set_up += clock_now() - start;
    if (!ok) {
        data->unchecked =
            arena_printf(arena, "%s gave no outputs to expect: %s", name, text_until(arena, err->cause, "\n"));
        return error_ends_one_case(err);
    }
    for (struct buffer *buffer = data->buffers; buffer < data->buffers + data->count; buffer++)
        buffer->expected = dataset_find(side->data, buffer->arg->name)->expected;
    data->expects_base = name;
    data->unchecked = NULL;
    return true;
}

bool base_check_is_accepted(struct measurement *measurement, const char *earlier) {
    const char *accept = measurement->subject->bench->check.accept;
    if (!check_accepts_anew(accept, earlier)) return false;
    measurement->data.unchecked = arena_printf(&measurement->scratch, "its new outputs are accepted: %s", accept);
    return true;
}

const char *base_check_signature(struct arena *arena, const struct subject *subject) {
    static const char *const names[] = {[ROLE_IN] = "in",         [ROLE_OUT] = "out",       [ROLE_INOUT] = "inout",
                                        [ROLE_SCALAR] = "scalar", [ROLE_RETURN] = "return", [ROLE_SCRATCH] = "scratch"};
    const struct function *function = &subject->function;
    struct strings forms = {0}, roles = {0};
    if (!subject->bench->check.roles_are_found) return NULL;
    for (const struct arg *arg = function->args; arg < function->args + function->arg_count; arg++) {
        struct digest shape = hash_bytes(arg->shape, arg->rank * sizeof *arg->shape);
        strings_printf(arena, &forms, "%s %s", arg->type->name, shape.hex);
        strings_push(arena, &roles, names[arg->role]);
    }
    return arena_printf(arena, "%s:%s", hash_hex(arena, forms), strings_join(arena, roles, ", "));
}

bool base_check_roles(const struct measurement *measurement, const char *earlier, struct error *err) {
    SCRATCH_ARENA(arena);
    const char *own = base_check_signature(&arena, measurement->subject);
    size_t start = own ? strcspn(own, ":") + 1 : 0;
    if (!own || !earlier || strncmp(own, earlier, start) != 0 || text_equal(own, earlier)) return true;
    error_set(err, ERR_WRONG, "it now uses its arguments as (%s), and its base as (%s)", own + start, earlier + start);
    return fail_hint(err, "an output that has become inout may no longer be cleared; " ACCEPT_ADVICE);
}
