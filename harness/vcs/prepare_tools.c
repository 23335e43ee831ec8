/* A record is {"generation", "setting": see hash_setting(), "files": their fingerprints, "toolchain"}. An incremental
 * build uses only some of the tools, so the files add up over all runs of a generation. */
#include "harness/vcs/prepare_tools.h"

#include "harness/build/tools.h"
#include "harness/code/elf.h"

#include <fnmatch.h>

/* NULL for a program of the checkout, which is under test and no tool. */
static const char *find_tool(struct arena *arena, const struct prepare_tools *tools, const char *name) {
    const char *path = command_find(arena, &(struct command){STRINGS(arena, name), "/", .env = tools->command.env});
    return path && !path_below(tools->command.folder, path) ? path : NULL;
}

/* A wrapper can change and still print the same version, so the file's hash is part of it. */
static void describe_tool(struct arena *arena, const struct prepare_tools *tools, const char *name, const char *path,
                          const char *version) {
    const char *text = arena_printf(arena, "%s%s#%.8s", text_until(arena, version, "\n"), *version ? " " : "",
                                    fingerprint_text(arena, &tools->cache->fingerprints, path));
    json_object_set_new(tools->toolchain, text_clean(arena, arena_printf(arena, "prepare's %s", name)),
                        json_pack("{soso}", "version", json_text(text), "path", json_text(path)));
}

/* Build systems use these two unless told otherwise, and they may be scripts, which no trace shows. */
static const char *describe_compiler(struct arena *arena, const struct prepare_tools *tools, const char *variable,
                                     const char *usual) {
    const char *named = command_getenv(&tools->command, variable), *version = NULL;
    struct command command = {words_split(arena, named && *named ? named : usual), "/", .env = tools->command.env};
    const char *path = command.argv.count ? find_tool(arena, tools, command.argv.items[0]) : NULL;
    if (!path) return "";
    strings_push(arena, &command.argv, "--version");
    if (!cache_ask(tools->cache, &version, command, ERROR_IGNORED)) version = "";
    describe_tool(arena, tools, variable, path, version);
    struct fingerprint print = fingerprint_take(&tools->cache->fingerprints, path);
    return arena_printf(arena, "%s %s %s", strings_join(arena, command.argv, " "), version, print.digest.hex);
}

/* What can change the tools while each recorded file stays: the environment, and a namesake earlier on the PATH. */
static const char *hash_setting(struct arena *arena, const struct prepare_tools *tools, const json_t *files) {
    static const char *const variables[] = {"CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS"};
    struct strings parts =
        STRINGS(arena, describe_compiler(arena, tools, "CC", "cc"), describe_compiler(arena, tools, "CXX", "c++"));
    for (size_t i = 0; i < ARRAY_LEN(variables); i++) {
        const char *value = command_getenv(&tools->command, variables[i]);
        strings_push(arena, &parts, value ? value : "");
    }
    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *found = find_tool(arena, tools, path_name(fingerprints_path(files, i)));
        strings_push(arena, &parts, found ? found : "");
    }
    return hash_hex(arena, parts);
}

struct record {
    const char *generation, *setting;
    json_t *files, *toolchain;
};

/* One that cannot be read has no generation, and so leads to a clean build. */
static struct record read_record(struct arena *arena, const char *path) {
    struct record record;
    json_t *json = NULL;
    if (json_read_file(arena, &json, path, ERROR_IGNORED) &&
        json_unpack(json, "{sssssoso}", "generation", &record.generation, "setting", &record.setting, "files",
                    &record.files, "toolchain", &record.toolchain) == 0)
        return record;
    return (struct record){.generation = "", .setting = ""};
}

static bool write_record(struct arena *arena, const struct prepare_tools *tools, json_t *files, struct error *err) {
    json_t *record = json_pack("{sssssOsO}", "generation", tools->generation, "setting",
                               hash_setting(arena, tools, files), "files", files, "toolchain", tools->toolchain);
    return json_write_file(tools->path, json_own(arena, record), err);
}

struct prepare_tools prepare_tools_load(struct arena *arena, struct cache *cache, struct command command) {
    struct digest name = hash_strings(command.argv);
    struct prepare_tools tools = {cache, command,
                                  arena_printf(arena, "%s.state/tools/%s.json", command.folder, name.hex),
                                  .toolchain = json_own(arena, json_object())};
    struct record record = read_record(arena, tools.path);
    bool unchanged = text_equal(hash_setting(arena, &tools, record.files), record.setting) &&
                     fingerprints_match(&cache->fingerprints, record.files);
    /* All trees that this process opens before one is prepared must agree on the next generation. */
    tools.generation = unchanged ? record.generation : hash_hex(arena, STRINGS(arena, record.generation, cache->nonce));
    if (unchanged) json_object_update(tools.toolchain, record.toolchain);
    return tools;
}

bool prepare_tools_are_recorded(struct arena *arena, const struct prepare_tools *tools) {
    struct record record = read_record(arena, tools->path);
    return text_equal(record.generation, tools->generation) &&
           json_object_update_missing(tools->toolchain, record.toolchain) == 0;
}

bool prepare_tools_reset(struct arena *arena, const struct prepare_tools *tools, struct error *err) {
    return write_record(arena, tools, json_own(arena, json_array()), err);
}

/* A changed toolchain excuses the commit that was measured with it, which a new sed or make must not do. */
static bool belongs_to_toolchain(const char *path) {
    static const char *const compilers[] = {"*cc", "*cc-[0-9]*", "*++*", "*clang*", "*fortran*", "rustc",
                                            "as",  "*-as",       "ld.*", "ld",      "*-ld"};
    for (size_t i = 0; i < ARRAY_LEN(compilers); i++)
        if (fnmatch(compilers[i], path_name(path), 0) == 0) return true;
    return !path_below("/bin", path) && !path_below("/usr/bin", path);
}

static bool record_trace(struct making *trace, const struct prepare_tools *tools, const struct command *command,
                         struct error *err) {
    struct arena *arena = trace->arena;
    struct record record = read_record(arena, tools->path);
    struct strings libraries = {0}, known = {0};
    if (!record.files) return fail(err, ERR_SYSTEM, "cannot read %s", tools->path);
    if (!tools_collect(trace, &libraries, command, err)) return false;
    tools_collect_scripts(trace, command);
    json_t *files = json_own(arena, json_array());
    for (size_t i = 0; i < json_array_size(record.files); i++) {
        const char *path = fingerprints_path(record.files, i);
        if (fingerprint_changed_since(path, trace->start)) continue; /* the command's own product after all */
        strings_push(arena, &known, path);
        json_array_append(files, json_array_get(record.files, i));
    }
    for (size_t i = 0; i < trace->inputs.count; i++) {
        const char *path = path_without_dots(arena, trace->inputs.items[i]);
        if (path_below(command->folder, path) || strings_contain(known, path)) continue;
        strings_push(arena, &known, path);
        if (!fingerprints_add(&tools->cache->fingerprints, files, path, NULL))
            return fail(err, ERR_FAILED, "the name of %s is not UTF-8", path);
        if (strings_contain(libraries, trace->inputs.items[i])) continue;
        if (belongs_to_toolchain(path)) describe_tool(arena, tools, path_name(path), path, "");
        const char *wrapper = find_tool(arena, tools, path_name(path));
        if (wrapper && !elf_is_file(wrapper)) strings_push(arena, &trace->inputs, wrapper);
    }
    return write_record(arena, tools, files, err) && file_remove_tree(trace->scratch, err);
}

/* The trace of a run that was killed stays in the folder, and is read together with the next one's. */
bool prepare_tools_run(struct arena *arena, struct command_result *result, const struct prepare_tools *tools,
                       struct command command, struct error *err) {
    struct making trace = {arena, .scratch = arena_printf(arena, "%s.trace", tools->path),
                           .start = fingerprint_mark_time()};
    if (!folder_make(trace.scratch, err)) return false;
    bool ok = tools_run(&trace, result, command, err);
    return record_trace(&trace, tools, &command, ok ? err : ERROR_IGNORED) && ok;
}
