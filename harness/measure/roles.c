/* The first call gets every buffer filled, and those that it changes are the outputs. Each of them is then poisoned for
 * one more call. If all results stay the same, the kernel neither reads it nor leaves any of it alone, and it is `out`.
 * Anything else is `inout`, which is safe for every buffer, since that is restored before each call. */
#include "harness/measure/roles.h"

#include "base/hash.h"
#include "harness/suite/kind.h"

struct trial_calls {
    struct side *side;
    struct pages pages;
    struct dataset data;
    void *results[MOST_ARGS + 1]; /* by buffer: what the first call left, where that was not what it got */
};

static bool call(struct trial_calls *calls, const struct buffer *poisoned, struct error *err) {
    pages_load(&calls->pages, &calls->data);
    pages_poison(&calls->pages, &calls->data, 0);
    if (poisoned)
        memset(calls->pages.base + poisoned->offset, pages_poison_byte(poisoned->arg->type, 0),
               arg_bytes(poisoned->arg));
    return side_call(calls->side, err);
}

static bool holds(const struct trial_calls *calls, const struct buffer *buffer, const void *content) {
    return memcmp(calls->pages.base + buffer->offset, content, arg_bytes(buffer->arg)) == 0;
}

static bool keep_results(struct trial_calls *calls, size_t *outputs, struct error *err) {
    for (size_t i = 0; i < calls->data.count; i++) {
        const struct buffer *buffer = &calls->data.buffers[i];
        if (buffer->initial && holds(calls, buffer, buffer->initial)) continue;
        ++*outputs;
        if (!dataset_copy_arg(calls->data.arena, &calls->results[i], calls->pages.base + buffer->offset, buffer->arg,
                              err))
            return false;
    }
    return true;
}

/* A poisoned index may crash the kernel. That shows that it is read, and the other outputs then stay `inout` too. */
static bool is_overwritten(struct trial_calls *calls, bool *overwritten, bool *alive, const struct buffer *poisoned,
                           struct error *err) {
    *alive = *alive && call(calls, poisoned, err);
    *overwritten = *alive;
    for (size_t i = 0; *overwritten && i < calls->data.count; i++) {
        const struct buffer *buffer = &calls->data.buffers[i];
        *overwritten = holds(calls, buffer, calls->results[i] ? calls->results[i] : buffer->initial);
    }
    return *alive || error_ends_one_case(err);
}

static bool classify(struct trial_calls *calls, enum role *roles, const struct arg *args, struct error *err) {
    size_t outputs = 0;
    bool alive = true, overwritten = false;
    if (!keep_results(calls, &outputs, err)) return false;
    bool has_output = outputs || !calls->data.count;
    for (size_t i = 0; i < calls->data.count; i++) {
        const struct buffer *buffer = &calls->data.buffers[i];
        enum role *role = &roles[buffer->arg - args];
        /* A few integers, as of an argmax, may equal their fill by chance. Outputs come last by custom. */
        bool is_last_hope = !has_output && i + 1 == calls->data.count;
        has_output |= *role != ROLE_IN;
        if (*role != ROLE_IN || (!calls->results[i] && !is_last_hope)) continue;
        if (!is_overwritten(calls, &overwritten, &alive, buffer, err)) return false;
        *role = overwritten ? ROLE_OUT : calls->results[i] ? ROLE_INOUT : ROLE_IN;
        has_output |= overwritten;
    }
    if (has_output) return true;
    error_set(err, ERR_FAILED, "a call changed none of its buffers, so it has no output");
    return fail_hint(err, "if it works in place, say so: override = { arg0 = { role = \"inout\" } }");
}

static bool explain_failure(const struct function *function, struct error *err) {
    for (size_t i = 0; err->kind == ERR_CRASHED && i < function->arg_count; i++)
        if (function->args[i].role == ROLE_IN && dtype_is_integer(function->args[i].type))
            return fail_hint(err,
                             "if an integer input must hold certain values, give them, as in "
                             "override = { %s = { range = [0, 1] } }",
                             function->args[i].name);
    return false;
}

struct search {
    const struct subject *subject;
    const struct program *program;
    const struct lab *lab;
};

static bool make_calls(const void *context, struct making *making, struct error *err) {
    const struct search *search = context;
    struct function function = search->subject->function;
    struct arg args[MOST_ARGS + 1];
    enum role roles[MOST_ARGS + 1] = {0};
    struct trial_calls calls = {0};
    for (size_t i = 0; i < function.arg_count; i++) {
        args[i] = function.args[i];
        roles[i] = args[i].role;
        if (args[i].role == ROLE_INOUT) args[i].role = ROLE_IN; /* so that the worker restores nothing */
    }
    function.args = args;
    struct side *side = calls.side = subject_side(making->arena, search->subject, search->lab, &calls.data);
    side->function = &function;
    side->program = search->program;
    if (!dataset_fill(making->arena, &calls.data, &function, err) ||
        !pages_open(&calls.pages, pages_lay_out(&side->data, 1, false), side->topology, side->placement, err))
        return false;
    bool ok = side_start(side, &calls.pages, err) && (call(&calls, NULL, err) || explain_failure(&function, err)) &&
              classify(&calls, roles, args, err);
    side_stop(side);
    pages_close(&calls.pages);
    char digits[MOST_ARGS + 2] = "";
    for (size_t i = 0; i < function.arg_count; i++) digits[i] = (char)('0' + roles[i]);
    json_set_text(making->step.facts, "roles", digits);
    return ok;
}

static bool has_roles(const void *context, struct arena *unused, const json_t *facts) {
    const struct search *search = context;
    const char *digits = json_get_text(facts, "roles");
    (void)unused;
    return digits && strspn(digits, "0123456789") == search->subject->function.arg_count;
}

bool roles_find(enum role roles[MOST_ARGS + 1], struct lab *lab, const struct origin *origin,
                const struct bench_case *bench, struct error *err) {
    SCRATCH_ARENA(arena);
    struct subject subject;
    struct build build;
    struct step step;
    if (!subject_build_program(&arena, &subject, &build, lab, origin, bench, err)) return false;
    const struct program *program = &build.program;
    struct search search = {&subject, program, lab};
    struct recipe recipe = {origin,
                            STRINGS(&arena, "roles", program->kind->name, program->symbol, program->library),
                            .make = make_calls,
                            .context = &search,
                            .accepts = has_roles,
                            .retry = true,
                            .only_copies = true};
    cache_key_file(&lab->cache, &arena, &recipe, program->library);
    strings_extend(&arena, &recipe.key, strings_concat(&arena, program->runtime, program->env));
    for (const struct arg *arg = subject.function.args; arg < subject.function.args + subject.function.arg_count; arg++)
        STRINGS_APPEND(&arena, &recipe.key, dataset_describe_arg(&arena, arg), arg->file);
    if (!cache_get(&lab->cache, &step, &recipe, err)) return false;
    for (size_t i = 0; i < subject.function.arg_count; i++)
        roles[i] = (enum role)(json_get_text(step.facts, "roles")[i] - '0');
    return true;
}

enum { NOT_FOUND = '-' };

const char *roles_describe(struct arena *arena, const struct function *function) {
    SCRATCH_ARENA(scratch);
    struct strings signature = {0};
    char digits[MOST_ARGS + 2] = "";
    bool has_found = false;
    for (size_t i = 0; i < function->arg_count; i++) {
        const struct arg *arg = &function->args[i];
        strings_printf(&scratch, &signature, "%s %s", arg->type->name,
                       hash_bytes(arg->shape, arg->rank * sizeof *arg->shape).hex);
        digits[i] = (char)(arg->role_is_found ? '0' + arg->role : NOT_FOUND);
        has_found |= arg->role_is_found;
    }
    return has_found ? arena_printf(arena, "%s %s", hash_strings(signature).hex, digits) : NULL;
}

bool roles_check_unchanged(const struct subject *subject, struct earlier_roles earlier, struct error *err) {
    static const char *const names[] = {[ROLE_IN] = "in", [ROLE_OUT] = "out", [ROLE_INOUT] = "inout"};
    static const char *const effects[] = {
        [ROLE_IN] = "left alone", [ROLE_OUT] = "overwritten", [ROLE_INOUT] = "updated in place or written in part"};
    SCRATCH_ARENA(arena);
    const struct function *function = &subject->function;
    const char *own = roles_describe(&arena, function);
    if (!own || !earlier.text || strlen(own) != strlen(earlier.text)) return true;
    if (check_accepts_anew(subject->bench->check.accept, earlier.accept)) return true;
    size_t start = strlen(own) - function->arg_count;
    if (strncmp(own, earlier.text, start) != 0) return true;
    for (size_t i = 0; i < function->arg_count; i++) {
        const struct arg *arg = &function->args[i];
        size_t was = (size_t)(earlier.text[start + i] - '0');
        if (!arg->role_is_found || was >= ARRAY_LEN(effects) || was == arg->role) continue;
        error_set(err, ERR_WRONG, "%s is now %s, but was %s %s", arg->name, effects[arg->role], effects[was],
                  earlier.commit ? arena_printf(&arena, "at commit %.12s", earlier.commit) : "by the base");
        return fail_hint(err, "if that is meant, say so: override = { %s = { role = \"%s\" } }", arg->name,
                         names[arg->role]);
    }
    return true;
}
