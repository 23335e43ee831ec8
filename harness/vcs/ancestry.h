/* What a run file says of its tree: see results/runfile/describe.h. */
#pragma once

#include "harness/vcs/worktree.h"
#include "results/runfile/run.h"

/* Leaves `described` as it is outside a repository. `is_head`: the tree is the user's, so its branch is known.
 * `trunk` is the tracked branch if the user named one. */
bool ancestry_describe(struct arena *arena, struct run_commit *described, const struct worktree *tree, bool is_head,
                       const char *trunk, struct error *err);
