#include "harness/vcs/prepare.h"

#include "harness/vcs/checkout.h"
#include "harness/vcs/prepare_tools.h"

/* Shared by the suites that have the same command. */
struct preparation {
    struct preparer *preparer;
    struct command command;
    struct prepare_tools tools;
    const char *key; /* NULL outside a repository, where the command runs in the suite's own folder */
    bool has_run, ran_after_cleaning;
    struct error err;
};

/* One cleaning serves all commands of a tree. */
static bool clean_if_stale(struct preparation *preparation, struct error *err) {
    struct preparer *preparer = preparation->preparer;
    if (prepare_tools_are_recorded(preparer->arena, &preparation->tools)) return true;
    if (!preparer->has_cleaned) {
        preparer->cache->epoch++;
        if (!checkout_clean(preparation->command.folder, err)) return false;
    }
    preparer->has_cleaned = true;
    return prepare_tools_reset(preparer->arena, &preparation->tools, err);
}

static bool run_prepare(struct preparation *preparation, struct error *err) {
    const struct preparer *preparer = preparation->preparer;
    const char *folder = preparation->command.folder;
    bool ours = preparation->key != NULL;
    if (ours && !(clean_if_stale(preparation, err) && checkout_sync(folder, preparer->tree, err))) return false;
    if (ours && checkout_has_note(folder, preparation->key)) return true;
    struct command_result result;
    preparer->notify(preparer->context, 0);
    if (!(ours ? prepare_tools_run(preparer->arena, &result, &preparation->tools, preparation->command, err)
               : command_run(preparer->arena, &result, &preparation->command, err)))
        return fail_context(err, "prepare");
    preparer->notify(preparer->context, result.seconds);
    return !ours || checkout_add_note(folder, preparation->key, err);
}

static bool prepare_once(void *context, struct error *err) {
    struct preparation *preparation = context;
    bool is_done = preparation->has_run && preparation->ran_after_cleaning == preparation->preparer->has_cleaned;
    if (!is_done && run_prepare(preparation, &preparation->err)) preparation->err.kind = ERR_NONE;
    preparation->has_run = true;
    preparation->ran_after_cleaning = preparation->preparer->has_cleaned;
    if (preparation->err.kind != ERR_NONE) *err = preparation->err;
    return preparation->err.kind == ERR_NONE;
}

static struct command command_of(struct arena *arena, const struct suite *suite, const char *repo, const char *commit) {
    struct places places = {repo, commit, NULL};
    struct command command = {template_resolve_all(arena, suite->prepare, &places), repo, .env = git_clean_env(arena)};
    strings_extend(arena, &command.env, template_resolve_all(arena, suite->prepare_env, &places));
    return command;
}

static struct digest hash_command(const struct preparer *preparer, const struct origin *origin,
                                  const struct command *command) {
    struct arena *arena = preparer->arena;
    struct strings words = strings_concat(arena, STRINGS(arena, origin->repo, origin->tree), command->argv);
    for (size_t i = 0; i < command->argv.count; i++) {
        const char *path = path_join(arena, origin->repo, command->argv.items[i]);
        if (!path_below(origin->repo, path) && !file_is_folder(path))
            strings_push(arena, &words, fingerprint_text(arena, &preparer->cache->fingerprints, path));
    }
    return hash_strings(strings_concat(arena, words, command->env));
}

void prepare_attach(struct preparer *preparer, struct origin *origin, const struct suite *suite) {
    struct arena *arena = preparer->arena;
    if (preparer->tree->root) origin->repo = checkout_folder(arena, preparer->data, preparer->tree->root);
    struct command command = command_of(arena, suite, origin->repo, origin->commit);
    struct digest digest = hash_command(preparer, origin, &command);
    struct preparation *preparation = map_obtain(arena, &preparer->preparations, digest.hex, sizeof *preparation);
    if (!preparation->preparer) *preparation = (struct preparation){preparer, .command = command};
    if (preparer->tree->root && !preparation->key) {
        preparation->tools = prepare_tools_load(arena, preparer->cache, command_of(arena, suite, origin->repo, ""));
        preparation->key = arena_printf(arena, "%s-%s", digest.hex, preparation->tools.generation);
    }
    origin->prepared_key = preparation->key;
    origin->toolchain = preparation->tools.toolchain;
    origin->prepare = prepare_once;
    origin->context = preparation;
}
