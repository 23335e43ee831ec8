#include "harness/vcs/worktree.h"

#include "base/file.h"
#include "results/runfile/describe.h"

#include <errno.h>
#include <unistd.h>

struct worktree worktree_at(const char *root, const char *commit) {
    return (struct worktree){.root = root, .commit = commit, .tree = commit};
}

/* symbolic-ref succeeds for a branch that does not exist yet, and fails for one that cannot be read. */
bool worktree_head(struct arena *arena, const char **commit, const char *root, struct error *err) {
    struct command_result result;
    bool found = git_run(arena, &result, root, STRINGS(arena, "rev-parse", "--verify", "--quiet", "HEAD"), err);
    *commit = found ? text_trim(result.output) : NULL;
    return found || (result.exit_code == 1 && git_run(arena, NULL, root, STRINGS(arena, "symbolic-ref", "HEAD"), err));
}

bool worktree_submodules(struct arena *arena, struct strings *paths, struct strings *commits, const char *root,
                         const char *commit, struct error *err) {
    static const char mode[] = "160000 commit ";
    struct strings entries;
    *paths = *commits = (struct strings){0};
    if (!git_list(arena, &entries, root, STRINGS(arena, "ls-tree", "-r", "-d", "-z", commit), err)) return false;
    for (size_t i = 0; i < entries.count; i++) {
        if (!text_starts(entries.items[i], mode)) continue;
        const char *id = entries.items[i] + strlen(mode);
        strings_push(arena, commits, text_until(arena, id, "\t"));
        strings_push(arena, paths, id + strcspn(id, "\t") + 1);
    }
    return true;
}

/* By git status, since git diff rewrites the user's index even under --no-optional-locks. */
static bool list_changes(struct arena *arena, struct strings *tracked, struct strings *untracked, const char *folder,
                         struct error *err) {
    struct command_result result;
    struct strings status = STRINGS(arena, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all",
                                    "--ignore-submodules=dirty");
    if (!git_run(arena, &result, folder, status, err)) return false;
    /* git complains of a file that it cannot look at, but succeeds, and takes it for unchanged. An untracked folder
     * that is closed to us gets only a warning; it is not ours to build from. */
    struct strings complaints = strings_split(arena, result.log, "\n");
    for (size_t i = 0; i < complaints.count; i++)
        if (text_ends(complaints.items[i], strerror(EIO)) ||
            (text_ends(complaints.items[i], strerror(EACCES)) && !text_starts(complaints.items[i], "warning")))
            return fail(err, ERR_SYSTEM, "git cannot read all of %s: %s", folder, complaints.items[i]);
    for (const char *line = result.output; line < result.output + result.output_length; line += strlen(line) + 1)
        strings_push(arena, *line == '?' ? untracked : tracked, line + strlen("XY "));
    return true;
}

/* In doubt it is one, so that git gets to report the error. */
static bool is_repository(struct arena *arena, const char *folder, const char *name) {
    return access(arena_printf(arena, "%s/%s/.git", folder, name), F_OK) == 0 ||
           (errno != ENOENT && errno != ENOTDIR && errno != ELOOP);
}

/* Lists how the repository in `prefix` differs from `commit`. For a submodule that is the one that its parent names,
 * or NULL if the parent has not committed it yet. */
static bool find_edits(struct arena *arena, struct worktree *tree, const char *prefix, const char *commit,
                       const char *except, struct error *err) {
    const char *folder = path_join(arena, tree->root, prefix);
    struct strings changed = {0}, untracked = {0}, paths = {0}, commits = {0};
    struct strings committed = commit ? STRINGS(arena, "diff-tree", "-r", "--name-only", "-z", commit, "HEAD", "--")
                                      : STRINGS(arena, "ls-files", "-z");
    if ((*prefix && !git_list(arena, &changed, folder, committed, err)) ||
        !list_changes(arena, &changed, &untracked, folder, err) ||
        (commit && !worktree_submodules(arena, &paths, &commits, folder, commit, err)))
        return false;
    tree->dirty |= changed.count > 0;
    for (size_t i = 0; i < changed.count; i++) {
        if (!is_repository(arena, folder, changed.items[i]) || strings_contain(paths, changed.items[i])) continue;
        strings_push(arena, &paths, changed.items[i]);
        strings_push(arena, &commits, NULL);
    }
    strings_extend(arena, &changed, untracked);
    for (size_t i = 0; i < changed.count; i++)
        if (!path_below(except, path_join(arena, folder, changed.items[i])))
            strings_printf(arena, &tree->edits, "%s%s", prefix, changed.items[i]);
    for (size_t i = 0; i < paths.count; i++) {
        const char *inner = arena_printf(arena, "%s%s/", prefix, paths.items[i]);
        if (is_repository(arena, folder, paths.items[i]) &&
            !find_edits(arena, tree, inner, commits.items[i], except, err))
            return fail_hint(err, "git submodule update --recursive brings the submodules to their commits");
    }
    return true;
}

bool worktree_read(struct arena *arena, struct worktree *tree, const char *root, const char *except,
                   struct fingerprints *fingerprints, struct error *err) {
    const char *commit = NULL;
    if (!worktree_head(arena, &commit, root, err)) return false;
    *tree = worktree_at(root, commit);
    if (!find_edits(arena, tree, "", tree->commit, except, err)) return false;
    if (!fingerprints || (tree->commit && !tree->edits.count)) return true;
    struct strings parts = STRINGS(arena, tree->commit ? tree->commit : "");
    for (size_t i = 0; i < tree->edits.count; i++) {
        const char *path = path_join(arena, root, tree->edits.items[i]);
        strings_printf(arena, &parts, "%s %s %d", tree->edits.items[i], fingerprint_text(arena, fingerprints, path),
                       access(path, X_OK));
    }
    tree->tree = hash_hex(arena, parts);
    return true;
}

bool worktree_describe(struct arena *arena, struct run_commit *described, const struct worktree *tree, bool is_head,
                       const char *trunk, struct error *err) {
    if (!tree->commit) return true;
    if (!commit_describe(arena, described, tree->root, tree->commit, is_head, trunk, err)) return false;
    described->dirty = tree->dirty;
    return true;
}
