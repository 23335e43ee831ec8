/* Kind "c": any function with C linkage. A loop compiled for its signature calls it, so nothing else is timed. */
#include "harness/kinds/kinds.h"

#include <stdlib.h>

static const char *write_loop(struct arena *arena, const struct function *function) {
    struct strings types = {0}, names = {0};
    struct text text = {0};
    const char *returned = NULL;
    text_printf(&text, "#include <stdint.h>\nvoid plumbline_loop(void *function, void **values, uint64_t times) {\n");
    for (size_t i = 0; i < function->arg_count; i++) {
        const struct arg *arg = &function->args[i];
        if (arg->role == ROLE_RETURN) {
            returned = arg->type->c_name;
            continue;
        }
        const char *type = arg->role == ROLE_SCALAR ? arg->type->c_name : "void *";
        const char *load = arg->role == ROLE_SCALAR ? arena_printf(arena, "*(%s *)", type) : "";
        text_printf(&text, "    %s a%zu = %svalues[%zu];\n", type, i, load, i);
        strings_push(arena, &types, type);
        strings_printf(arena, &names, "a%zu", i);
    }
    text_printf(&text, "    %s (*kernel)(%s) = function;\n", returned ? returned : "void",
                types.count ? strings_join(arena, types, ", ") : "void");
    if (returned) text_printf(&text, "    %s result = 0;\n", returned);
    text_printf(&text, "    for (; times; times--) %skernel(%s);\n", returned ? "result = " : "",
                strings_join(arena, names, ", "));
    if (returned) text_printf(&text, "    *(%s *)values[%zu] = result;\n", returned, names.count);
    text_printf(&text, "}\n");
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
    const char *source = write_loop(builder->arena, builder->function);
    struct recipe recipe = {.key = STRINGS(builder->arena, "glue", source), .make = make_glue, .context = source};
    struct step step;
    if (!cache_get(builder->cache, &step, &recipe, err)) return fail_context(err, "compiling the calling loop");
    *glue = path_join(builder->arena, step.out, "glue.so");
    return true;
}

void c_name_entries(struct arena *arena, struct entry_names *names, const char *symbol) {
    names->entries = STRINGS(arena, symbol);
}

const struct kind c_kind = {
    .name = "c", .engine = "batches", .keys = KEYS("examples"), .glue = c_glue, .name_entries = c_name_entries};
