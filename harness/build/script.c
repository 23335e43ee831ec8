#include "harness/build/script.h"

#include "harness/build/parts.h"

struct script_run {
    const struct script *script;
    const char *python_hook;
};

static bool make(const void *context, struct making *making, struct error *err) {
    const struct script_run *run = context;
    const struct script *script = run->script;
    struct arena *arena = making->arena;
    const char *path = path_join(arena, making->scratch, script->file->name);
    struct command command = builder_command(script->builder, STRINGS(arena, "python3", path, making->scratch));
    struct command_result result;
    python_trace(making, &command, run->python_hook);
    if (!file_write(path, script->file->data, strlen(script->file->data), err) ||
        !script->before(script->context, making, err) || !tools_observe(making, &result, command, err) ||
        !script->after(script->context, making, err))
        return false;
    observation_collect(making, STRINGS(arena, path_parent(arena, making->step.out), run->python_hook));
    return tools_collect(making, NULL, &command, err) &&
           python_collect(making, json_own(arena, json_object()), &command, err);
}

static bool is_current(const void *unused_context, struct arena *unused_arena, const json_t *facts) {
    (void)unused_context;
    (void)unused_arena;
    return observation_holds(facts);
}

bool script_get(struct step *step, const struct script *script, struct error *err) {
    const struct builder *builder = script->builder;
    struct arena *arena = builder->arena;
    struct script_run run = {.script = script};
    struct command command = builder_command(builder, STRINGS(arena, "python3"));
    struct recipe recipe = {builder->origin, strings_concat(arena, STRINGS(arena, script->file->data), script->key),
                            .make = make, .context = &run, .accepts = is_current};
    tools_key(arena, &recipe, &command);
    return python_install_hook(builder->cache, &run.python_hook, err) && cache_get(builder->cache, step, &recipe, err);
}
