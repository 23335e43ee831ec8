/* Kind "c": any function with C linkage. A loop compiled for its signature calls it, so nothing else is timed. */
#include "harness/kinds/kinds.h"

#include <stdlib.h>

/* A call's parameters, and the statements that take them from `values`. */
struct parameters {
    struct strings types, names, loads;
};

/* `handle` is as in struct kernel_state. */
static struct parameters list_parameters(struct arena *arena, const struct function *function, size_t handle) {
    struct parameters list = {.types = {0}};
    for (size_t i = 0; i <= function->arg_count; i++) {
        if (i + 1 == handle) {
            strings_push(arena, &list.types, "void *");
            strings_push(arena, &list.names, "handle");
        }
        if (i == function->arg_count || function->args[i].role == ROLE_RETURN) break;
        const struct arg *arg = &function->args[i];
        const char *type = arg->role == ROLE_SCALAR ? arg->type->c_name : "void *";
        const char *load = arg->role == ROLE_SCALAR ? arena_printf(arena, "*(%s *)", type) : "";
        strings_printf(arena, &list.loads, "    %s a%zu = %svalues[%zu];\n", type, i, load, i);
        strings_push(arena, &list.types, type);
        strings_printf(arena, &list.names, "a%zu", i);
    }
    if (!list.types.count) strings_push(arena, &list.types, "void");
    return list;
}

/* A call that gives up early must not pass for a fast one, so a wrong status stays, whatever later calls return. */
static void write_calls_with_status(struct text *text, const struct arg *status, const char *arguments) {
    const char *type = status->type->c_name;
    uint64_t good = status->literal < 0 ? (uint64_t)(int64_t)status->literal : (uint64_t)status->literal;
    text_printf(text, "    static %s result = (%s)%juu;\n", type, type, (uintmax_t)good);
    text_printf(text, "    for (; times; times--) {\n        %s status = kernel(%s);\n", type, arguments);
    text_printf(text, "        if (__builtin_expect(status != (%s)%juu, 0)) result = status;\n    }\n", type,
                (uintmax_t)good);
}

static void write_loop(struct arena *arena, struct text *text, const struct function *function) {
    struct parameters list = list_parameters(arena, function, function->state.handle);
    const struct arg *last = function->arg_count ? &function->args[function->arg_count - 1] : NULL;
    const char *returned = last && last->role == ROLE_RETURN ? last->type->c_name : NULL;
    text_printf(text, "void plumbline_loop(void *function, void **values, uint64_t times, void *handle) {\n%s",
                strings_join(arena, list.loads, ""));
    text_printf(text, "    %s (*kernel)(%s) = function;\n", returned ? returned : "void",
                strings_join(arena, list.types, ", "));
    const char *arguments = strings_join(arena, list.names, ", ");
    if (returned && last->has_literal && dtype_is_integer(last->type)) {
        write_calls_with_status(text, last, arguments);
    } else {
        if (returned) text_printf(text, "    %s result = 0;\n", returned);
        text_printf(text, "    for (; times; times--) %skernel(%s);\n", returned ? "result = " : "", arguments);
    }
    if (returned) text_printf(text, "    *(%s *)values[%zu] = result;\n", returned, function->arg_count - 1);
    text_printf(text, "}\n");
}

static void write_set_up(struct arena *arena, struct text *text, const struct function *function) {
    struct parameters list = list_parameters(arena, function, 0);
    text_printf(text, "void *plumbline_set_up(void *function, void **values) {\n%s",
                strings_join(arena, list.loads, ""));
    text_printf(text, "    void *(*setup)(%s) = function;\n    return setup(%s);\n}\n",
                strings_join(arena, list.types, ", "), strings_join(arena, list.names, ", "));
}

static const char *write_glue(struct arena *arena, const struct function *function) {
    struct text text = {0};
    text_printf(&text, "#include <stdint.h>\n");
    write_loop(arena, &text, function);
    if (function->state.setup) write_set_up(arena, &text, function);
    return text_finish(&text, arena);
}

static bool make_glue(const void *source, struct making *making, struct error *err) {
    struct arena *arena = making->arena;
    const char *compiler = getenv("CC");
    struct command command = {strings_split(arena, compiler && *compiler ? compiler : "cc", " "),
                              .folder = making->scratch};
    struct command_result result;
    /* The loop lies in one cache line, so that its own cost is small and the same everywhere. */
    STRINGS_APPEND(arena, &command.argv, "-O2", "-fPIC", "-shared", "-nostdlib", "-fno-stack-protector",
                   "-falign-functions=64", "-falign-loops=64", "glue.c", "-o",
                   path_join(arena, making->step.out, "glue.so"));
    return file_write(path_join(arena, making->scratch, "glue.c"), source, strlen(source), err) &&
           command_run(arena, &result, &command, err);
}

bool c_glue(const struct builder *builder, const char **glue, struct error *err) {
    const char *source = write_glue(builder->arena, builder->function);
    struct recipe recipe = {.key = STRINGS(builder->arena, "glue", source), .make = make_glue, .context = source};
    struct step step;
    if (!cache_get(builder->cache, &step, &recipe, err)) return fail_context(err, "compiling the calling loop");
    *glue = path_join(builder->arena, step.out, "glue.so");
    return true;
}

void c_name_entries(struct arena *arena, struct entry_names *names, const char *symbol) {
    names->entries = STRINGS(arena, symbol);
}

const struct kind c_kind = {.name = "c",
                            .engine = "batches",
                            .keys = KEYS("examples", "setup", "teardown"),
                            .glue = c_glue,
                            .name_entries = c_name_entries};
