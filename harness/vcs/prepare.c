#include "harness/vcs/prepare.h"

#include "harness/vcs/checkout.h"

struct preparation {
    const struct preparer *preparer;
    struct command command;
    const char *key;
    struct prepared {
        bool known;
        struct error err;
    } * outcome; /* shared by suites with the same command */
};

static bool run_prepare(const struct preparation *preparation, struct error *err) {
    const struct preparer *preparer = preparation->preparer;
    const char *folder = preparation->command.folder;
    bool ours = preparation->key != NULL;
    if (ours && !checkout_sync(folder, preparer->tree, err)) return false;
    if (ours && checkout_has_note(folder, preparation->key)) return true;
    struct command_result result;
    preparer->notify(preparer->context, 0);
    if (!command_run(preparer->arena, &result, &preparation->command, err)) return fail_context(err, "prepare");
    preparer->notify(preparer->context, result.seconds);
    return !ours || checkout_add_note(folder, preparation->key, err);
}

static bool prepare_once(void *context, struct error *err) {
    const struct preparation *preparation = context;
    struct prepared *outcome = preparation->outcome;
    if (!outcome->known && run_prepare(preparation, &outcome->err)) outcome->err.kind = ERR_NONE;
    outcome->known = true;
    if (outcome->err.kind != ERR_NONE) *err = outcome->err;
    return outcome->err.kind == ERR_NONE;
}

void prepare_attach(struct preparer *preparer, struct origin *origin, const struct suite *suite) {
    struct map *outcomes = &preparer->outcomes;
    struct arena *arena = preparer->arena;
    struct preparation *preparation = arena_alloc(arena, 1, sizeof *preparation);
    if (preparer->tree->root) origin->repo = checkout_folder(arena, preparer->data, preparer->tree->root);
    struct places places = {origin->repo, origin->commit, NULL};
    struct command *command = &preparation->command;
    *command = (struct command){template_resolve_all(arena, suite->prepare, &places), origin->repo,
                                .env = git_clean_env(arena)};
    strings_extend(arena, &command->env, template_resolve_all(arena, suite->prepare_env, &places));
    struct strings words = STRINGS(arena, origin->repo, origin->tree);
    strings_extend(arena, &words, command->argv);
    for (size_t i = 0; i < command->argv.count; i++) {
        const char *path = path_join(arena, origin->repo, command->argv.items[i]);
        struct fingerprint print = fingerprint_take(&preparer->cache->fingerprints, path);
        if (!path_below(origin->repo, path) && !file_is_folder(path))
            strings_push(arena, &words, arena_strdup(arena, print.digest.hex));
    }
    strings_extend(arena, &words, command->env);
    struct digest key = hash_strings(words);
    if (!map_get(outcomes, key.hex)) map_put(arena, outcomes, key.hex, arena_alloc(arena, 1, sizeof(struct prepared)));
    preparation->preparer = preparer;
    preparation->outcome = map_get(outcomes, key.hex);
    preparation->key = origin->prepared_key = preparer->tree->root ? arena_strdup(arena, key.hex) : NULL;
    origin->prepare = prepare_once;
    origin->context = preparation;
}
