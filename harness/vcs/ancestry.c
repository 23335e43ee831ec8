#include "harness/vcs/ancestry.h"

#include "results/runfile/describe.h"

bool ancestry_describe(struct arena *arena, struct run_commit *described, const struct worktree *tree, bool is_head,
                       const char *trunk, struct error *err) {
    if (!tree->commit) return true;
    if (!commit_describe(arena, described, tree->root, tree->commit, is_head, trunk, err)) return false;
    described->dirty = tree->dirty;
    return true;
}
