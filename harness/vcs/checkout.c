/* FOLDER.state holds what we know of FOLDER: "edits", the files that were copied over it, and "notes/", among which
 * the name of the tree that it holds. */
#include "harness/vcs/checkout.h"

#include "base/file.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

enum { LARGEST_EDIT_LIST = 64 << 20 };

const char *checkout_folder(struct arena *arena, const char *data_folder, const char *root) {
    struct digest digest = hash_bytes(root, strlen(root));
    return arena_printf(arena, "%s/checkouts/%.12s", data_folder, digest.hex);
}

bool checkout_has_note(const char *folder, const char *note) {
    SCRATCH_ARENA(arena);
    return file_exists(arena_printf(&arena, "%s.state/notes/%s", folder, note));
}

bool checkout_add_note(const char *folder, const char *note, struct error *err) {
    SCRATCH_ARENA(arena);
    const char *notes = arena_printf(&arena, "%s.state/notes", folder);
    return folder_make(notes, err) && file_write(path_join(&arena, notes, note), "", 0, err);
}

/* Names the repository, since git would take a half-made one for none, and go on to the user's in a folder above. */
static bool has_commit(struct arena *arena, const char *folder, const char *commit) {
    return git_ask(arena, folder, STRINGS(arena, "--git-dir=.git", "cat-file", "-t", commit));
}

/* Tags come along, since builds often ask git describe for their version. The commit gets a ref, or git would not
 * mention it in the next fetch, and be sent the whole history again. */
static bool fetch(struct arena *arena, const char *folder, const char *source, const char *commit, struct error *err) {
    if (has_commit(arena, folder, commit)) return true;
    const char *format = strlen(commit) > 40 ? "--object-format=sha256" : "--object-format=sha1";
    const char *url = git_ask(arena, source, STRINGS(arena, "config", "remote.origin.url"));
    return folder_make(folder, err) &&
           git_run(arena, NULL, folder, STRINGS(arena, "init", "--quiet", "--template=", format), err) &&
           /* Relative submodule URLs are resolved against this. */
           git_run(arena, NULL, folder, STRINGS(arena, "config", "--", "remote.origin.url", url ? url : source), err) &&
           git_run(arena, NULL, folder,
                   STRINGS(arena, "-c", "protocol.version=2", "-c", "protocol.file.allow=always", "-c", "gc.auto=0",
                           "fetch", "--quiet", "--update-shallow", "--no-recurse-submodules", source,
                           arena_printf(arena, "+%s:refs/fetched", commit), "+refs/tags/*:refs/tags/*"),
                   err);
}

/* git leaves a submodule's files behind, where a build would still find them. */
static bool remove_submodules_but(struct arena *arena, const char *folder, struct strings kept, struct error *err) {
    struct strings paths, commits;
    const char *head = NULL;
    if (!worktree_head(arena, &head, folder, err)) return false;
    if (!head) return true;
    if (!worktree_submodules(arena, &paths, &commits, folder, head, err)) return false;
    for (size_t i = 0; i < paths.count; i++)
        if (!strings_contain(kept, paths.items[i]) && !file_remove_tree(path_join(arena, folder, paths.items[i]), err))
            return false;
    return true;
}

/* A submodule is taken from the user's copy where that has the commit, which needs no network and no credentials. */
static bool check_out(struct arena *arena, const char *folder, const char *source, const char *commit, bool is_copy,
                      struct error *err) {
    struct strings paths, commits;
    if (!fetch(arena, folder, source, commit, err) ||
        !worktree_submodules(arena, &paths, &commits, folder, commit, err) ||
        !remove_submodules_but(arena, folder, paths, err) ||
        !git_run(arena, NULL, folder,
                 STRINGS(arena, "checkout", "--quiet", "--force", "--detach", "--no-recurse-submodules", commit), err))
        return false;
    for (size_t i = 0; i < paths.count; i++) {
        const char *ours = path_join(arena, folder, paths.items[i]), *theirs = path_join(arena, source, paths.items[i]);
        struct strings update =
            STRINGS(arena, "submodule", "--quiet", "update", "--init", "--recursive", "--force", "--", paths.items[i]);
        bool at_hand = has_commit(arena, theirs, commits.items[i]) || has_commit(arena, ours, commits.items[i]);
        if (!(at_hand ? check_out(arena, ours, theirs, commits.items[i], is_copy, err)
                      : is_copy || git_run(arena, NULL, folder, update, err)))
            return false;
    }
    return true;
}

/* The checkout that follows restores those that are tracked. */
static bool remove_edits(struct arena *arena, const char *folder, const char *list, struct error *err) {
    char *names = NULL;
    size_t length = 0;
    if (file_is_absent(list)) return true;
    if (!file_read(arena, &names, &length, list, LARGEST_EDIT_LIST, err)) return false;
    for (size_t at = 0; at < length; at += strlen(names + at) + 1) {
        const char *path = path_join(arena, folder, names + at);
        if (!path_obstacle(arena, folder, names + at) && unlink(path) != 0 && errno != ENOENT && errno != EISDIR)
            return fail_errno(err, "cannot remove %s", path);
    }
    return file_remove_tree(list, err);
}

/* Never through a link, which may lead to the user's own files. */
static bool copy_edit(struct arena *arena, const char *root, const char *folder, const char *name, struct error *err) {
    const char *from = path_join(arena, root, name), *to = path_join(arena, folder, name);
    const char *obstacle = path_obstacle(arena, folder, name);
    struct stat info;
    char target[PATH_MAX] = "";
    bool hidden = path_obstacle(arena, root, name), deleted = hidden || lstat(from, &info) != 0;
    if (deleted && !hidden && errno != ENOENT) return fail_errno(err, "cannot read %s", from);
    if (deleted ? obstacle != NULL : !S_ISREG(info.st_mode) && !S_ISLNK(info.st_mode)) return true;
    if (obstacle && !file_remove_tree(path_join(arena, folder, obstacle), err)) return false;
    if (!file_remove_tree(to, err)) return false;
    if (deleted) return true;
    if (!folder_make(path_parent(arena, to), err)) return false;
    if (S_ISREG(info.st_mode)) return file_copy(from, to, err);
    return (readlink(from, target, sizeof target - 1) > 0 && symlink(target, to) == 0) ||
           fail_errno(err, "cannot copy %s", from);
}

static bool copy_edits(struct arena *arena, const char *folder, const char *list, const struct worktree *tree,
                       struct error *err) {
    struct text names = {0};
    for (size_t i = 0; i < tree->edits.count; i++)
        text_append(&names, tree->edits.items[i], strlen(tree->edits.items[i]) + 1);
    size_t length = names.length;
    if (!file_write(list, text_finish(&names, arena), length, err)) return false;
    for (size_t i = 0; i < tree->edits.count; i++)
        if (!copy_edit(arena, tree->root, folder, tree->edits.items[i], err)) return false;
    return true;
}

static bool remove_untracked(struct arena *arena, const char *folder, struct error *err) {
    struct strings paths, commits;
    if (!has_commit(arena, folder, "HEAD")) return file_remove_tree(folder, err);
    if (!git_run(arena, NULL, folder, STRINGS(arena, "clean", "--quiet", "-ffdx"), err) ||
        !worktree_submodules(arena, &paths, &commits, folder, "HEAD", err))
        return false;
    for (size_t i = 0; i < paths.count; i++)
        if (!path_obstacle(arena, folder, path_join(arena, paths.items[i], ".git")) &&
            !remove_untracked(arena, path_join(arena, folder, paths.items[i]), err))
            return false;
    return true;
}

bool checkout_clean(const char *folder, struct error *err) {
    SCRATCH_ARENA(arena);
    bool ok =
        file_remove_tree(arena_printf(&arena, "%s.state/notes", folder), err) && remove_untracked(&arena, folder, err);
    return ok || fail_context(err, "cleaning the checkout");
}

bool checkout_sync(const char *folder, const struct worktree *tree, struct error *err) {
    if (file_is_folder(folder) && checkout_has_note(folder, tree->tree)) return true;
    SCRATCH_ARENA(arena);
    const char *state = arena_printf(&arena, "%s.state", folder), *list = path_join(&arena, state, "edits");
    bool ok = folder_make(state, err) && folder_make(folder, err) &&
              file_remove_tree(path_join(&arena, state, "notes"), err) && remove_edits(&arena, folder, list, err) &&
              (!tree->commit || check_out(&arena, folder, tree->root, tree->commit, tree->is_copy, err)) &&
              copy_edits(&arena, folder, list, tree, err) && checkout_add_note(folder, tree->tree, err);
    return ok || fail_context(err, "checking out %.12s", tree->commit ? tree->commit : "the working tree");
}
