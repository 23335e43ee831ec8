#include "harness/workflow/revision.h"

#include "harness/workflow/ancestry.h"
#include "harness/workflow/checkout.h"
#include "harness/workflow/discovery.h"

/* A suite's prepare command, run at most once for a state of the checkout, and only when a build needs it. */
struct preparation {
    const struct revision *revision;
    struct command command;
    const char *key;
    struct outcome {
        bool known;
        struct error err;
    } * outcome; /* shared by suites with the same command */
};

static bool run_prepare(const struct preparation *preparation, struct error *err) {
    const struct revision *revision = preparation->revision;
    const char *folder = preparation->command.folder;
    bool ours = preparation->key != NULL;
    if (ours && !checkout_sync(folder, &revision->tree, err)) return false;
    if (ours && checkout_has_note(folder, preparation->key)) return true;
    struct command_result result;
    progress_doing(&revision->session->progress, "preparing");
    if (!command_run(revision->arena, &result, &preparation->command, err)) return fail_context(err, "prepare");
    progress_discount(&revision->session->progress, result.seconds);
    progress_doing(&revision->session->progress, "building");
    return !ours || checkout_add_note(folder, preparation->key, err);
}

static bool prepare_once(void *context, struct error *err) {
    const struct preparation *preparation = context;
    struct outcome *outcome = preparation->outcome;
    if (!outcome->known && run_prepare(preparation, &outcome->err)) outcome->err.kind = ERR_NONE;
    outcome->known = true;
    if (outcome->err.kind != ERR_NONE) *err = outcome->err;
    return outcome->err.kind == ERR_NONE;
}

static void add_preparation(struct revision *revision, struct origin *origin, const struct suite *suite,
                            struct map *outcomes) {
    struct arena *arena = revision->arena;
    struct preparation *preparation = arena_alloc(arena, 1, sizeof *preparation);
    if (revision->tree.root)
        origin->repo = checkout_folder(arena, revision->session->options.data, revision->tree.root);
    struct places places = {origin->repo, origin->commit, NULL};
    struct command *command = &preparation->command;
    *command = (struct command){template_resolve_all(arena, suite->prepare, &places), origin->repo,
                                .env = git_clean_env(arena)};
    strings_extend(arena, &command->env, template_resolve_all(arena, suite->prepare_env, &places));
    struct strings words = STRINGS(arena, origin->repo, origin->tree);
    strings_extend(arena, &words, command->argv);
    for (size_t i = 0; i < command->argv.count; i++) {
        const char *path = path_join(arena, origin->repo, command->argv.items[i]);
        struct fingerprint print = fingerprint_take(&revision->session->lab.cache.fingerprints, path);
        if (!path_below(origin->repo, path) && !file_is_folder(path))
            strings_push(arena, &words, arena_strdup(arena, print.digest.hex));
    }
    strings_extend(arena, &words, command->env);
    struct digest key = hash_strings(words);
    if (!map_get(outcomes, key.hex)) map_put(arena, outcomes, key.hex, arena_alloc(arena, 1, sizeof(struct outcome)));
    preparation->revision = revision;
    preparation->outcome = map_get(outcomes, key.hex);
    preparation->key = origin->prepared_key = revision->tree.root ? arena_strdup(arena, key.hex) : NULL;
    origin->prepare = prepare_once;
    origin->context = preparation;
}

/* The user's tree, or our checkout of the commit. */
static const char *files_of(const struct revision *revision, const char *commit) {
    const char *root = revision->tree.root;
    return commit ? checkout_folder(revision->arena, revision->session->options.data, root) : root;
}

/* Where a suite that the user named lies in this revision. */
static const char *locate(const struct revision *revision, const char *path, const char *commit) {
    struct arena *arena = revision->arena;
    const char *rest = "", *found = NULL;
    if (!commit) return path;
    for (const char *at = path; !(found = path_resolve(arena, at)); at = path_parent(arena, at))
        rest = arena_printf(arena, "/%s%s", path_name(at), rest);
    const char *inside = path_below(revision->session->root, arena_printf(arena, "%s%s", found, rest));
    return inside ? path_join(arena, files_of(revision, commit), inside) : path;
}

static const struct origin *origin_of(struct revision *revision, const struct suite *suite, const char *commit,
                                      struct map *outcomes) {
    struct arena *arena = revision->arena;
    const struct run_options *options = &revision->session->options;
    struct origin *origin = arena_alloc(arena, 1, sizeof *origin);
    const struct worktree *tree = &revision->tree;
    *origin = (struct origin){tree->root ? files_of(revision, commit) : suite->folder, tree->commit ? tree->commit : "",
                              .tree = tree->tree ? tree->tree : ""};
    if (options->prepared && !commit)
        origin->repo = options->prepared;
    else if (suite->prepare.count)
        add_preparation(revision, origin, suite, outcomes);
    return origin;
}

static bool add_suite(struct revision *revision, const struct suite *suite, const struct origin *origin,
                      struct map *ids, struct error *err) {
    struct arena *arena = revision->arena;
    struct strings filters = revision->session->options.filters;
    for (const struct bench_case *bench = suite->cases; bench < suite->cases + suite->case_count; bench++) {
        const struct suite *other = map_get(ids, bench->id);
        if (other && text_equal(other->file, suite->file)) continue;
        if (other) return fail(err, ERR_INPUT, "%s and %s both have a case %s", other->file, suite->file, bench->id);
        map_put(arena, ids, bench->id, (void *)suite);
        if (bench->function.undiscovered ? discovery_is_wanted(filters, bench) : filters_match(filters, bench->id))
            *ARENA_PUSH(arena, revision->tasks, revision->task_count) = (struct task){bench, origin};
    }
    return true;
}

/* Notes what to call the suite in a command that is typed at the repository's root. */
static void note_path(struct revision *revision, const struct suite *suite, const char *commit) {
    struct arena *arena = revision->arena;
    const char *inside = revision->tree.root ? path_below(files_of(revision, commit), suite->file) : NULL;
    const char *file = inside ? inside : suite->file;
    struct text name = {0};
    case_id_append(&name, suite->name);
    if (!revision->suites) revision->suites = json_own(arena, json_object());
    json_set_text(revision->suites, text_finish(&name, arena),
                  text_equal(path_name(file), "suite.toml") ? path_parent(arena, file) : file);
}

/* Of the folder that the user named, which need not exist today. It must not become that of our checkout. */
static const char *folder_name(struct arena *arena, const char *named, const char *located) {
    const char *folder = file_is_folder(located) ? named : path_parent(arena, named),
               *found = path_resolve(arena, folder);
    struct strings parts = strings_split(arena, found ? found : folder, "/");
    return parts.count ? parts.items[parts.count - 1] : NULL;
}

static bool load_suites(struct revision *revision, struct strings paths, const char *commit, struct error *err) {
    struct arena *arena = revision->arena;
    struct map outcomes = {0}, ids = {0};
    unsigned cores = topology_core_count(&revision->session->lab.topology);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = locate(revision, paths.items[i], commit), *file = suite_file(arena, path);
        struct suite *suite = NULL;
        const char *name = path == paths.items[i] ? NULL : folder_name(arena, paths.items[i], path);
        bool loaded = suite_load(arena, &suite, path, name, cores, err);
        const struct origin *origin = loaded ? origin_of(revision, suite, commit, &outcomes) : NULL;
        if (loaded && discovery_expand(arena, revision->session, suite, origin, err)) {
            if (!add_suite(revision, suite, origin, &ids, err)) return false;
            note_path(revision, suite, commit);
            const char *inside = !commit && revision->tree.root ? path_below(revision->tree.root, suite->file) : NULL;
            revision->commit.dirty |= inside && strings_contain(revision->tree.edits, inside);
        } else if (path != paths.items[i] && err->kind == ERR_INPUT) {
            const char *why = file_exists(file) ? arena_strdup(arena, err->cause)
                                                : arena_printf(arena, "it has no %s", paths.items[i]);
            strings_push(arena, &revision->missing, why);
        } else {
            return false;
        }
    }
    return true;
}

bool revision_open_tree(struct revision *revision, struct arena *arena, struct session *session, struct strings suites,
                        const char *root, struct error *err) {
    *revision = (struct revision){.arena = arena, .session = session};
    cache_forget(&session->lab.cache);
    if ((root &&
         !worktree_read(arena, &revision->tree, root, session->options.data, &session->lab.cache.fingerprints, err)) ||
        !ancestry_describe(arena, &revision->commit, &revision->tree, true, session->options.branch, err))
        return false;
    if (session->options.errand) {
        revision->commit.dirty |= session->options.errand->dirty;
        revision->commit.branch = session->options.errand->branch;
    }
    return load_suites(revision, suites, NULL, err);
}

bool revision_open(struct revision *revision, struct arena *arena, struct session *session, struct strings suites,
                   const char *commit, struct error *err) {
    if (!commit) return revision_open_tree(revision, arena, session, suites, session->root, err);
    *revision = (struct revision){.arena = arena, .session = session, .tree = worktree_at(session->root, commit)};
    cache_forget(&session->lab.cache);
    return checkout_sync(files_of(revision, commit), &revision->tree, err) &&
           ancestry_describe(arena, &revision->commit, &revision->tree, false, session->options.branch, err) &&
           load_suites(revision, suites, commit, err);
}

bool revision_only_task(const struct revision *revision, const struct task **task, struct error *err) {
    struct strings filters = revision->session->options.filters;
    if (!revision->task_count) return fail_no_match(filters, err);
    for (*task = revision->tasks; *task < revision->tasks + revision->task_count; ++*task)
        if (revision->task_count == 1 || (filters.count == 1 && text_equal(filters.items[0], (*task)->bench->id)))
            return true;
    error_set(err, ERR_INPUT, "this needs one case, and %zu match", revision->task_count);
    return fail_hint(err, "choose one, such as --filter '%s'", revision->tasks[0].bench->id);
}

bool fail_no_match(struct strings filters, struct error *err) {
    error_set(err, ERR_INPUT, "no case matches --filter %s", filters.count ? filters.items[0] : "");
    return fail_hint(err, "bench-run list SUITE shows the ids; * matches any text");
}
