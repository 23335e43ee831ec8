#include "harness/workflow/ancestry.h"

#include "base/clock.h"
#include "base/git.h"

bool ancestry_describe(struct arena *arena, struct run_commit *described, const struct worktree *tree, bool is_head,
                       struct error *err) {
    struct git_commit commit;
    if (!tree->commit) return true;
    if (!git_describe(arena, &commit, tree->root, tree->commit, err)) return false;
    *described = (struct run_commit){
        .id = commit.id,
        .parents = commit.parents,
        .subject = text_clean(arena, commit.subject),
        .author = commit.author,
        .time = clock_format_utc(arena, (time_t)commit.time),
        .branch = is_head ? git_branch(arena, tree->root, "HEAD") : NULL,
        .depth = commit.depth,
        .dirty = tree->dirty,
    };
    return true;
}
