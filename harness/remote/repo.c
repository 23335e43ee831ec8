/* A git repository whose commits travel to each machine, with those of its submodules that we have. */
#include "harness/remote/parts.h"

#include "base/file.h"
#include "harness/vcs/worktree.h"

enum { LARGEST_LIST = 64 << 20 };
static const char ORIGIN_HEAD[] = "refs/remotes/origin/HEAD";

/* Tags for git describe, and whatever may be the tracked branch. */
static bool add_refs(struct arena *arena, struct repo_copy *repo, const char *trunk, struct error *err) {
    struct strings words = STRINGS(arena, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags");
    struct strings branches = STRINGS(arena, "main", "master");
    struct command_result result;
    if (trunk) strings_push(arena, &branches, trunk);
    if (repo->origin_head) strings_push(arena, &branches, git_branch(arena, repo->root, ORIGIN_HEAD));
    for (size_t i = 0; i < branches.count && branches.items[i]; i++)
        STRINGS_APPEND(arena, &words, arena_printf(arena, "refs/heads/%s", branches.items[i]),
                       arena_printf(arena, "refs/remotes/origin/%s", branches.items[i]));
    if (!git_run(arena, &result, repo->root, words, err)) return false;
    struct strings fields = strings_split(arena, result.output, " \n");
    for (size_t i = 0; i + 1 < fields.count; i += 2) json_set_text(repo->refs, fields.items[i + 1], fields.items[i]);
    return true;
}

/* A CI job's URL holds its token. */
static const char *origin_of(struct arena *arena, const char *root) {
    const char *url = git_ask(arena, root, STRINGS(arena, "config", "--get", "remote.origin.url"));
    return url && text_starts(url, "http") && strstr(url, "://") ? git_page_of(arena, url) : url;
}

static const char *shallow_of(struct arena *arena, const char *root) {
    const char *path = git_ask(arena, root, STRINGS(arena, "rev-parse", "--git-path", "shallow"));
    char *text = NULL;
    struct error whole;
    return path && file_read(arena, &text, NULL, path_join(arena, root, path), LARGEST_LIST, &whole) ? text : "";
}

static void add_if_at_hand(struct arena *arena, struct strings *ids, const char *root, const char *id) {
    if (!strings_contain(*ids, id) && git_ask(arena, root, STRINGS(arena, "cat-file", "-t", id)))
        strings_push(arena, ids, id);
}

static bool add_submodules(struct arena *arena, struct repo_copy *repo, struct strings built, struct error *err) {
    struct strings names = {0};
    struct map wanted = {0};
    for (size_t i = 0; i < built.count; i++) {
        struct strings paths, commits;
        if (!worktree_submodules(arena, &paths, &commits, repo->root, built.items[i], err)) return false;
        for (size_t j = 0; j < paths.count; j++) {
            const char *root = path_join(arena, repo->root, paths.items[j]);
            if (!file_exists(path_join(arena, root, ".git"))) continue;
            if (!map_get(&wanted, paths.items[j])) {
                map_put(arena, &wanted, paths.items[j], arena_alloc(arena, 1, sizeof(struct strings)));
                strings_push(arena, &names, paths.items[j]);
            }
            add_if_at_hand(arena, map_get(&wanted, paths.items[j]), root, commits.items[j]);
        }
    }
    for (size_t i = 0; i < names.count; i++) {
        const struct strings *ids = map_get(&wanted, names.items[i]);
        if (!repo_describe(arena, ARENA_PUSH(arena, repo->submodules, repo->submodule_count),
                           path_join(arena, repo->root, names.items[i]), path_join(arena, repo->folder, names.items[i]),
                           *ids, *ids, NULL, err))
            return false;
    }
    return true;
}

bool repo_describe(struct arena *arena, struct repo_copy *repo, const char *root, const char *folder,
                   struct strings tips, struct strings built, const char *trunk, struct error *err) {
    const char *format = git_ask(arena, root, STRINGS(arena, "rev-parse", "--show-object-format"));
    *repo = (struct repo_copy){root,
                               folder,
                               format ? format : "sha1",
                               shallow_of(arena, root),
                               origin_of(arena, root),
                               git_ask(arena, root, STRINGS(arena, "symbolic-ref", "--quiet", ORIGIN_HEAD)),
                               .refs = json_own(arena, json_object())};
    for (size_t i = 0; i < tips.count; i++)
        json_set_text(repo->refs, arena_printf(arena, "refs/sent/%s", tips.items[i]), tips.items[i]);
    return add_refs(arena, repo, trunk, err) &&
           (!file_exists(path_join(arena, root, ".gitmodules")) || add_submodules(arena, repo, built, err));
}

static const char *scratch_file(struct arena *arena, const char *start, const char *ending) {
    return file_remove_later(arena, arena_printf(arena, "%s.%s", start, ending));
}

/* Packs the `wanted` lines, less all that lies behind those of the machine's commits that we have too. */
static bool make_pack(struct arena *arena, const char *root, const char *wanted, struct strings theirs,
                      const char *pack, struct error *err) {
    const char *input = scratch_file(arena, pack, "in"), *output = scratch_file(arena, pack, "out");
    struct text lines = {0};
    char *checked_ids = NULL;
    for (size_t i = 0; i < theirs.count; i++)
        if (!theirs.items[i][strspn(theirs.items[i], "0123456789abcdef")]) text_printf(&lines, "%s\n", theirs.items[i]);
    const char *text = text_finish(&lines, arena);
    if (!file_write(input, text, strlen(text), err) ||
        !git_filter(arena, root, STRINGS(arena, "cat-file", "--batch-check=%(objectname)"), input, output, err) ||
        !file_read(arena, &checked_ids, NULL, output, LARGEST_LIST, err))
        return false;
    struct strings common = strings_split(arena, checked_ids, "\n");
    text_printf(&lines, "%s", wanted);
    for (size_t i = 0; i < common.count; i++)
        if (!strchr(common.items[i], ' ')) text_printf(&lines, "^%s\n", common.items[i]);
    text = text_finish(&lines, arena);
    return file_write(input, text, strlen(text), err) &&
           git_filter(arena, root,
                      STRINGS(arena, "pack-objects", "--quiet", "--revs", "--thin", "--delta-base-offset", "--stdout"),
                      input, pack, err);
}

static const char *list_wanted(struct arena *arena, json_t *refs, struct strings theirs) {
    struct map has = {0};
    struct text wanted = {0};
    const char *name = NULL;
    json_t *id = NULL;
    for (size_t i = 0; i < theirs.count; i++) map_put(arena, &has, theirs.items[i], arena);
    json_object_foreach(refs, name, id) {
        if (!map_get(&has, json_string_value(id))) text_printf(&wanted, "%s\n", json_string_value(id));
    }
    return text_finish(&wanted, arena);
}

bool repo_send(const struct repo_copy *repo, struct connection *connection, const char *scratch, struct error *err) {
    SCRATCH_ARENA(arena);
    const char *pack = scratch_file(&arena, path_join(&arena, scratch, connection->launch.name), "pack");
    json_t *answer = NULL;
    event_printf(connection->events, EVENT_PROGRESS, "sending the commits of %s", path_name(repo->root));
    if (!connection_call(connection,
                         json_pack("{ss ss ss ss}", "type", "repo", "folder", repo->folder, "format", repo->format,
                                   "shallow", repo->shallow),
                         &answer, err))
        return false;
    struct strings theirs = json_read_strings(&arena, json_object_get(answer, "has"));
    const char *wanted = list_wanted(&arena, repo->refs, theirs);
    bool ok =
        (!*wanted || make_pack(&arena, repo->root, wanted, theirs, pack, err)) &&
        connection_ask(connection,
                       json_pack("{ss ss sO sb ss* ss*}", "type", "refs", "folder", repo->folder, "refs", repo->refs,
                                 "pack", *wanted != '\0', "origin", repo->origin, "origin_head", repo->origin_head),
                       err) &&
        (!*wanted || connection_send_file(connection, pack, err)) && connection_await(connection, NULL, err);
    for (size_t i = 0; ok && i < repo->submodule_count; i++)
        ok = repo_send(&repo->submodules[i], connection, scratch, err);
    return ok;
}
