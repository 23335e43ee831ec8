#include "harness/remote/cargo.h"

#include "harness/remote/suite_files.h"
#include "harness/remote/unseen.h"

#include <unistd.h>

struct cargo cargo_open(struct session *session) {
    return (struct cargo){session, .checkouts = json_own(session->arena, json_array())};
}

static const char *name_folder(struct arena *arena, const char *kind, struct strings words) {
    struct digest digest = hash_strings(words);
    return arena_printf(arena, "%s/%.12s", kind, digest.hex);
}

static void pair_folders(struct cargo *cargo, const char *there, const char *here) {
    strings_push(cargo->session->arena, &cargo->there, there);
    strings_push(cargo->session->arena, &cargo->here, here);
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* The reports and the log of one try would make the next look like another command. */
static bool is_output(const struct cargo *cargo, const char *path) {
    struct arena arena = {0};
    struct strings outputs = report_paths(&arena, &cargo->session->options.report);
    struct stat file, output;
    bool exists = stat(path, &file) == 0, found = false;
    for (int fd = STDOUT_FILENO; exists && fd <= STDERR_FILENO; fd++)
        found |= fstat(fd, &output) == 0 && is_same_file(&file, &output);
    for (size_t i = 0; exists && i < outputs.count; i++)
        found |= stat(outputs.items[i], &output) == 0 && is_same_file(&file, &output);
    arena_free(&arena);
    return found;
}

static bool add_outside_suite(struct cargo *cargo, const char **there, const char *file, struct error *err) {
    struct arena *arena = cargo->session->arena;
    const char *data = cargo->session->options.data;
    struct strings files = STRINGS(arena, file);
    struct parcel *parcel = ARENA_PUSH(arena, cargo->parcels, cargo->parcel_count);
    *parcel = parcel_open(arena, name_folder(arena, "files", STRINGS(arena, file)), "/");
    pair_folders(cargo, parcel->folder, "");
    *there = arena_printf(arena, "%s%s", parcel->folder, file);
    bool ok = suite_named_files(arena, &files, file, NULL, data, err) &&
              folder_list_files(arena, &files, path_parent(arena, file), data, err);
    if (!ok && err->kind == ERR_FAILED) err->kind = ERR_INPUT;
    for (size_t i = 0; ok && i < files.count; i++)
        ok = is_output(cargo, files.items[i]) || parcel_add(parcel, files.items[i] + 1, false, err);
    return ok;
}

static bool add_working_tree(struct cargo *cargo, const struct consignment *consignment, struct worktree *tree,
                             struct strings suite_files, struct error *err) {
    struct arena *arena = cargo->session->arena;
    struct strings names = {0};
    struct parcel *parcel = ARENA_PUSH(arena, cargo->parcels, cargo->parcel_count);
    *parcel = parcel_open(arena, name_folder(arena, "edits", STRINGS(arena, consignment->folder_there)), tree->root);
    if (!unseen_edits_add(arena, tree, suite_files, cargo->session->options.data, err)) return false;
    for (size_t i = 0; i < tree->edits.count; i++) {
        const char *name = tree->edits.items[i], *path = path_join(arena, tree->root, name);
        if (is_output(cargo, path)) continue;
        bool is_gone = path_obstacle(arena, tree->root, name) != NULL;
        if (!is_gone && !parcel_add(parcel, name, true, err)) return false;
        if (is_gone || json_object_get(parcel->files, name) || !file_exists(path)) strings_push(arena, &names, name);
    }
    json_array_append_new(cargo->checkouts,
                          json_pack("{ss ss ss* ss so}", "type", "checkout", "folder", consignment->folder_there,
                                    "commit", tree->commit, "edits", parcel->folder, "names", json_strings(names)));
    return true;
}

/* Clones of a project in many places share one copy, and so one incremental build. It has the clone's own name, which
 * a suite at its root takes. */
static bool add_repo(struct cargo *cargo, struct consignment *consignment, struct worktree *tree, struct error *err) {
    struct session *session = cargo->session;
    struct arena *arena = session->arena;
    if (consignment->with_working_tree &&
        !worktree_read(arena, tree, consignment->root, session->options.data, NULL, err))
        return false;
    if (tree->commit) strings_push(arena, &consignment->tips, tree->commit);
    if (tree->commit) strings_push(arena, &consignment->built, tree->commit);
    const char *role = arena_printf(arena, "%zu%s", cargo->repo_count, consignment->tips.count ? "" : " unborn");
    const char *shelf = name_folder(arena, "repos", STRINGS(arena, session->options.project, role));
    consignment->folder_there = path_join(arena, shelf, text_clean(arena, path_name(consignment->root)));
    pair_folders(cargo, consignment->folder_there, consignment->root);
    consignment->dirty = tree->dirty;
    return repo_describe(arena, ARENA_PUSH(arena, cargo->repos, cargo->repo_count), consignment->root,
                         consignment->folder_there, consignment->tips, consignment->built, session->options.branch,
                         err);
}

bool cargo_add(struct cargo *cargo, struct consignment *consignment, struct error *err) {
    struct arena *arena = cargo->session->arena;
    struct worktree tree = {0};
    struct strings suite_files = {0};
    if (consignment->root && !add_repo(cargo, consignment, &tree, err)) return false;
    for (size_t i = 0; i < consignment->suites.count; i++) {
        const char *path = path_resolve_partly(arena, consignment->suites.items[i]), *there = NULL;
        const char *rest = consignment->root ? path_below(consignment->root, path) : NULL;
        strings_push(arena, &suite_files, suite_file(arena, path));
        if (!rest && !add_outside_suite(cargo, &there, suite_file(arena, path), err)) return false;
        strings_push(arena, &consignment->suites_there,
                     rest ? path_join(arena, consignment->folder_there, rest) : there);
    }
    return !tree.root || add_working_tree(cargo, consignment, &tree, suite_files, err);
}

struct digest cargo_digest(const struct cargo *cargo) {
    struct arena arena = {0};
    struct strings parts = STRINGS(&arena, json_format(&arena, cargo->checkouts));
    for (size_t i = 0; i < cargo->parcel_count; i++)
        strings_push(&arena, &parts, json_format(&arena, cargo->parcels[i].files));
    struct digest digest = hash_strings(parts);
    arena_free(&arena);
    return digest;
}

bool cargo_send(const struct cargo *cargo, struct connection *connection, struct error *err) {
    for (size_t i = 0; i < cargo->repo_count; i++)
        if (!repo_send(&cargo->repos[i], connection, cargo->session->options.data, err)) return false;
    for (size_t i = 0; i < cargo->parcel_count; i++)
        if (!parcel_send(&cargo->parcels[i], connection, err)) return false;
    for (size_t i = 0; i < json_array_size(cargo->checkouts); i++)
        if (!connection_call(connection, json_incref(json_array_get(cargo->checkouts, i)), NULL, err)) return false;
    return true;
}

const char *cargo_translate(struct arena *arena, const struct cargo *cargo, const char *work, const char *text) {
    for (size_t i = 0; work && i < cargo->there.count; i++) {
        text = text_replace(arena, text, path_join(arena, work, cargo->there.items[i]), cargo->here.items[i]);
        text = text_replace(arena, text, cargo->there.items[i], cargo->here.items[i]);
    }
    return text;
}
