/* Turns bench-observe's report into a step's inputs. A file that was read is an input by its content. What was only
 * probed, such as an absent file or a link, is kept among the step's facts, and probed again before each reuse. */
#include "base/supervisor.h"
#include "harness/build/parts.h"
#include "harness/observer/report.h"

#include <unistd.h>

struct collection {
    struct making *making;
    json_t *entries, *modules;
    const char *user_cache;
};

static const char *report_path(const struct making *making) {
    return path_join(making->arena, making->scratch, "accesses.json");
}

struct command observation_wrap(const struct making *making, struct command command, bool traces) {
    struct arena *arena = making->arena;
    const char *program = command_find(arena, &command), *observer = process_sibling(arena, "bench-observe");
    if (!program || access(observer, X_OK) != 0) return command;
    struct strings changes = command.env;
    command.program = observer;
    command.env = STRINGS(arena, arena_printf(arena, OBSERVER_PROGRAM "=%s", program),
                          arena_printf(arena, OBSERVER_USAGE "=%s", cost_report_path(making)));
    if (traces) strings_printf(arena, &command.env, OBSERVER_REPORT "=%s", report_path(making));
    for (size_t i = 0; i < changes.count; i++)
        strings_printf(arena, &command.env, OBSERVER_CHANGE "%zu=%s", i, changes.items[i]);
    return command;
}

static bool may_be_module(const char *name) {
    static const char *const endings[] = {".py", ".pyc", ".so", "-info", ".egg", ".egg-link"};
    for (size_t i = 0; i < ARRAY_LEN(endings); i++)
        if (text_ends(name, endings[i])) return true;
    return !strchr(name, '.') && !text_equal(name, "__pycache__");
}

/* A suite's folder fills with results and backups, which no import would find. NULL if it cannot be listed. */
static const char *hash_modules(struct arena *arena, const char *folder) {
    struct strings names, modules = {0};
    if (!folder_list(arena, &names, folder, ERROR_IGNORED)) return NULL;
    for (size_t i = 0; i < names.count; i++)
        if (may_be_module(names.items[i])) strings_push(arena, &modules, names.items[i]);
    struct digest digest = hash_strings(modules);
    return arena_strdup(arena, digest.hex);
}

/* What the step wrote is its product. But if it looked there first, another content could give another result. */
static void add_written(const struct collection *all, const char *path, unsigned uses, const char *entry) {
    bool was_temporary = text_equal(entry, ENTRY_ABSENT) && file_is_absent(path);
    bool was_missed = text_equal(entry, ENTRY_ABSENT) && uses & USE_EXAMINED && !file_is_folder(path);
    /* Such as ccache's statistics, which every use of ccache rewrites. */
    bool is_cache = path_below(all->user_cache, path) && fingerprint_changed_since(path, all->making->start);
    if ((uses & (USE_READ | USE_LISTED | USE_SEARCHED) || was_missed) && !was_temporary && !is_cache)
        strings_push(all->making->arena, &all->making->written, path);
}

/* Names are taken after the step, so that they include its products. No one else may have changed them meanwhile. */
static void add_folder(const struct collection *all, const char *path, unsigned uses) {
    struct making *making = all->making;
    if (!(uses & (USE_LISTED | USE_SEARCHED))) return;
    making->single_use |= !(uses & USE_FILLED) && fingerprint_changed_since(path, making->start);
    const char *modules = uses & USE_LISTED ? NULL : hash_modules(making->arena, path);
    if (modules)
        json_set_text(all->modules, path, modules);
    else
        strings_push(making->arena, &making->inputs, path);
}

static void add_access(const struct collection *all, const char *path, unsigned uses, const char *entry) {
    struct arena *arena = all->making->arena;
    if (uses & USE_WRITTEN) {
        add_written(all, path, uses, entry);
        return;
    }
    bool by_content =
        text_equal(entry, ENTRY_FILE) && (uses & USE_READ || (uses & USE_EXAMINED && access(path, R_OK) == 0));
    if (by_content) strings_push(arena, &all->making->inputs, path);
    if (text_equal(entry, ENTRY_FOLDER)) add_folder(all, path, uses);
    if (!by_content || uses & USE_PROBED || !file_exists(path))
        json_object_set_new(all->entries, path, json_string(entry));
}

/* Writes may have been missed too, so only a file that has not changed is known to be an input. */
static void add_partial_access(struct making *making, const char *path, unsigned uses, const char *entry) {
    if (uses & USE_READ && !(uses & USE_WRITTEN) && text_equal(entry, ENTRY_FILE) && file_exists(path) &&
        !fingerprint_changed_since(path, making->start))
        strings_push(making->arena, &making->inputs, path);
}

static bool is_below_any(struct strings folders, const char *path) {
    for (size_t i = 0; i < folders.count; i++)
        if (path_below(folders.items[i], path)) return true;
    return false;
}

bool observation_collect(struct making *making, struct strings except) {
    struct arena *arena = making->arena;
    json_t *report = NULL, *facts = making->step.facts, *use = NULL;
    struct strings resolved = {0};
    const char *path = NULL;
    supervisor_reap_orphans(); /* the tracers of this step and of earlier ones */
    json_read_file(arena, &report, report_path(making), ERROR_IGNORED);
    json_t *files = json_object_get(report, "files");
    const char *missed = json_is_object(files) ? json_get_text(report, "missed") : "it could not be traced";
    for (size_t i = 0; i < except.count; i++)
        strings_push(arena, &resolved, path_resolve_partly(arena, except.items[i]));
    struct collection all = {making, json_object(), json_object(),
                             path_resolve_partly(arena, path_of_user(arena, "XDG_CACHE_HOME", ".cache"))};
    json_object_set_new(facts, "probes", json_pack("{soso}", "entries", all.entries, "modules", all.modules));
    json_object_foreach(files, path, use) {
        int uses = 0;
        const char *entry = NULL;
        if (json_unpack(use, "[is]", &uses, &entry) != 0)
            making->single_use = true;
        else if (is_below_any(resolved, path))
            continue;
        else if (missed)
            add_partial_access(making, path, (unsigned)uses, entry);
        else
            add_access(&all, path, (unsigned)uses, entry);
    }
    json_set_text(facts, "unobserved", missed);
    return !missed;
}

static bool all_match(json_t *expected, const char *(*probe)(struct arena *arena, const char *path)) {
    const char *path = NULL;
    json_t *before = NULL;
    json_object_foreach(expected, path, before) {
        SCRATCH_ARENA(arena);
        const char *now = probe(&arena, path);
        if (!now || !json_is_string(before) || !text_equal(now, json_string_value(before))) return false;
    }
    return json_is_object(expected);
}

bool observation_holds(const json_t *facts) {
    const json_t *probes = json_object_get(facts, "probes");
    return all_match(json_object_get(probes, "entries"), entry_describe) &&
           all_match(json_object_get(probes, "modules"), hash_modules);
}
