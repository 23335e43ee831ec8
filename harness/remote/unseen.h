/* What a run here would use, though git status does not show it: ignored files that a suite names, such as a library
 * built by hand, a suite that is ignored itself, and tracked files that git was told not to look at. */
#pragma once

#include "harness/vcs/worktree.h"

/* Adds them to the tree's edits. `except` is a folder to leave out. */
bool unseen_edits_add(struct arena *arena, struct worktree *tree, struct strings suite_files, const char *except,
                      struct error *err);
