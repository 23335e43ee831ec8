/* A user's working tree: its commit, and how it differs from that. Reading it changes nothing in the repository. */
#pragma once

#include "base/git.h"
#include "harness/build/fingerprint.h"
#include "results/runfile/run.h"

struct worktree {
    const char *root;
    const char *commit;   /* NULL before the first commit */
    struct strings edits; /* files changed, added or deleted, relative to the root; in submodules too */
    bool dirty;           /* some of them are tracked */
    bool is_copy;         /* of a tree on another machine: a submodule that did not come along stays empty */
    const char *tree;     /* a hash of the commit and the edits' content */
};

/* Files under `except` are no edits. Without `fingerprints` the edits are not read, and `tree` is only the commit. */
bool worktree_read(struct arena *arena, struct worktree *tree, const char *root, const char *except,
                   struct fingerprints *fingerprints, struct error *err);
/* Gives NULL before the first commit. A HEAD that cannot be read is an error. */
bool worktree_head(struct arena *arena, const char **commit, const char *root, struct error *err);
/* A commit with no edits. */
struct worktree worktree_at(const char *root, const char *commit);
/* The paths of a commit's submodules, and the commit that each is at. */
bool worktree_submodules(struct arena *arena, struct strings *paths, struct strings *commits, const char *root,
                         const char *commit, struct error *err);
/* What a run file says of the tree; outside a repository, `described` stays as it is. `is_head`: the tree is the
 * user's, so its branch is known. `trunk` is the tracked branch if the user named one. */
bool worktree_describe(struct arena *arena, struct run_commit *described, const struct worktree *tree, bool is_head,
                       const char *trunk, struct error *err);
