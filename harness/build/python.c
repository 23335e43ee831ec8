#include "base/embedded.h"
#include "harness/build/parts.h"

extern const struct embedded_file python_hook[];

static bool write_hook(const void *unused, struct making *making, struct error *err) {
    (void)unused;
    const char *path = path_join(making->arena, making->step.out, python_hook->name);
    return file_write(path, python_hook->data, strlen(python_hook->data), err);
}

bool python_install_hook(struct cache *cache, const char **folder, struct error *err) {
    struct recipe recipe = {.key = {(const char *[]){python_hook->data}, 1}, .make = write_hook};
    struct step step;
    if (!cache_get(cache, &step, &recipe, err)) return false;
    *folder = step.out;
    return true;
}

void python_trace(const struct making *making, struct command *command, const char *folder) {
    struct arena *arena = making->arena;
    const char *path = command_getenv(command, "PYTHONPATH");
    const char *search = path && *path ? arena_printf(arena, "%s:%s", folder, path) : folder;
    strings_printf(arena, &command->env, "PYTHONPATH=%s", search);
    strings_printf(arena, &command->env, "PLUMBLINE_TRACE=%s", making->scratch);
    /* Python trusts bytecode by its source's size and time in seconds, which two commits in a row can share. */
    strings_push(arena, &command->env, "PYTHONDONTWRITEBYTECODE=1");
}

static bool read_report(struct making *making, json_t *toolchain, const struct command *command, const char *path,
                        struct error *err) {
    struct arena *arena = making->arena;
    json_t *report = NULL;
    if (!json_read_file(arena, &report, path, err)) return false;
    struct strings files = json_read_strings(arena, json_object_get(report, "files"));
    /* The suite's folder fills with results and products, which hide no module. */
    for (size_t i = 0; i < files.count; i++)
        if (!text_equal(files.items[i], command->folder)) strings_push(arena, &making->inputs, files.items[i]);
    /* The loader's log shows only the interpreter of a script, and nothing of a static program. */
    struct strings lines = json_read_strings(arena, json_object_get(report, "commands"));
    for (size_t i = 0; i < lines.count; i++) tools_collect_mentioned(making, command, lines.items[i]);
    json_object_update(toolchain, json_object_get(report, "packages"));
    return true;
}

bool python_collect(struct making *making, json_t *toolchain, const struct command *command, struct error *err) {
    struct strings names;
    bool reported = false;
    if (!folder_list(making->arena, &names, making->scratch, err)) return false;
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(making->arena, making->scratch, names.items[i]);
        if (!text_starts(names.items[i], "python.")) continue;
        reported = true;
        if (!read_report(making, toolchain, command, path, ERROR_IGNORED)) making->single_use = true;
    }
    /* As under python -I: with its packages unknown, reuse could hide a change in them. */
    if (!reported && text_starts(path_name(command->argv.items[0]), "python")) making->single_use = true;
    return true;
}
