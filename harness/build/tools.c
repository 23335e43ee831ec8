/* With LD_DEBUG=files, the dynamic loader logs each program that starts and each library that it loads. */
#include "harness/build/tools.h"

#include "harness/build/parts.h"

#include <unistd.h>

enum { LARGEST_LOG = 64 << 20, LARGEST_SCRIPT = 1 << 18 };

static struct command with_loader_log(const struct making *making, struct command command) {
    struct arena *arena = making->arena;
    struct strings env =
        STRINGS(arena, "LD_DEBUG=files", arena_printf(arena, "LD_DEBUG_OUTPUT=%s/loader", making->scratch));
    command.env = strings_concat(arena, env, command.env);
    return command;
}

static bool run(struct making *making, struct command_result *result, struct command command, bool traces,
                struct error *err) {
    bool is_step = making->step.facts != NULL; /* and not `prepare` */
    command = with_loader_log(making, command);
    if (is_step) command = observation_wrap(making, command, traces);
    bool ok = command_run(making->arena, result, &command, err);
    if (is_step) cost_collect(making);
    making->step.seconds += result->seconds;
    return ok;
}

bool tools_run(struct making *making, struct command_result *result, struct command command, struct error *err) {
    return run(making, result, command, false, err);
}

bool tools_observe(struct making *making, struct command_result *result, struct command command, struct error *err) {
    return run(making, result, command, !making->only_measures, err);
}

static void add_program(struct making *making, const struct command *command, const char *name) {
    struct command other = *command;
    other.argv = STRINGS(making->arena, name);
    const char *path = command_find(making->arena, &other);
    /* One that has just been written is the step's own product. */
    if (path && !fingerprint_changed_since(path, making->start)) strings_push(making->arena, &making->inputs, path);
}

/* A large build leaves thousands of logs, which mostly repeat each other's lines. */
static void read_log(struct making *making, struct strings *libraries, struct map *seen, const struct command *command,
                     char *log) {
    static const char library_mark[] = "calling init: ", program_mark[] = "initialize program: ";
    for (const char *line; (line = strsep(&log, "\n"));) {
        const char *library = strstr(line, library_mark), *program = strstr(line, program_mark);
        if ((!library && !program) || !map_add(making->arena, seen, library ? library : program)) continue;
        if (program) add_program(making, command, program + strlen(program_mark));
        if (!library) continue;
        const char *path = path_join(making->arena, command->folder, library + strlen(library_mark));
        if (libraries) strings_push_once(making->arena, libraries, path);
        if (!fingerprint_changed_since(path, making->start)) strings_push(making->arena, &making->inputs, path);
    }
}

bool tools_collect(struct making *making, struct strings *libraries, const struct command *command, struct error *err) {
    struct strings names;
    struct map seen = {0};
    add_program(making, command, command->argv.items[0]);
    if (!folder_list(making->arena, &names, making->scratch, err)) return false;
    for (size_t i = 0; i < names.count; i++) {
        SCRATCH_ARENA(arena);
        char *log = NULL;
        if (!text_starts(names.items[i], "loader.")) continue;
        if (!file_read(&arena, &log, NULL, path_join(&arena, making->scratch, names.items[i]), LARGEST_LOG, err))
            return fail(err, ERR_SYSTEM, "%s", err->cause);
        read_log(making, libraries, &seen, command, log);
    }
    return true;
}

void tools_collect_mentioned(struct making *making, const struct command *command, const char *script) {
    struct strings words = strings_split(making->arena, script, " \t\r\n;&|()<>\"'`=!");
    struct map seen = {0};
    strings_push(making->arena, &words, script); /* it may be one path, with spaces */
    for (size_t i = 0; i < words.count; i++)
        if (map_add(making->arena, &seen, words.items[i])) add_program(making, command, words.items[i]);
}

void tools_collect_scripts(struct making *making, const struct command *command) {
    struct arena *arena = making->arena;
    for (size_t i = 0; i < command->argv.count; i++) {
        const char *word = command->argv.items[i];
        const char *path = i ? path_join(arena, command->folder, word) : command_find(arena, command);
        char *text = NULL;
        struct stat info;
        tools_collect_mentioned(making, command, word);
        if (!path || text_ends(path, ".py") || stat(path, &info) != 0 || !S_ISREG(info.st_mode) ||
            info.st_size > LARGEST_SCRIPT)
            continue;
        if (!file_read(arena, &text, NULL, path, LARGEST_SCRIPT, ERROR_IGNORED))
            making->single_use = true;
        else if (text_starts(text, "#!") || text_ends(path, ".sh"))
            tools_collect_mentioned(making, command, text);
    }
}

static bool steers_tools(const char *entry) {
    static const char *const starts[] = {
        "PATH=",
        "CC=",
        "CXX=",
        "CFLAGS=",
        "CXXFLAGS=",
        "CPPFLAGS=",
        "LDFLAGS=",
        "CPATH=",
        "C_INCLUDE_",
        "CPLUS_INCLUDE_",
        "GCC_",
        "LIBRARY_PATH=",
        "LD_LIBRARY_PATH=",
        "LD_RUN_PATH=",
        "COMPILER_PATH=",
        "PYTHON",
        "PYENV_VERSION=",
        "VIRTUAL_ENV=",
        "CONDA_PREFIX=",
        "TVM_",
    };
    for (size_t i = 0; i < ARRAY_LEN(starts); i++)
        if (text_starts(entry, starts[i])) return true;
    return false;
}

void tools_key(struct arena *arena, struct recipe *recipe, const struct command *command) {
    struct strings inherited = {0};
    for (char **entry = environ; *entry; entry++)
        if (steers_tools(*entry)) strings_push(arena, &inherited, *entry);
    strings_sort(inherited);
    strings_extend(arena, &recipe->key, inherited);
    strings_extend(arena, &recipe->key, command->env);
    strings_push(arena, &recipe->key, command->folder);
    strings_extend(arena, &recipe->key, command->argv);
    /* Before `prepare`, the program may not exist yet. */
    const char *program = recipe->origin && recipe->origin->prepared_key ? NULL : command_find(arena, command);
    strings_push(arena, &recipe->key, program ? program : "");
}
