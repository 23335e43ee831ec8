/* Inside harness/remote: the parts of a transfer. */
#pragma once

#include "harness/remote/connection.h"
#include "harness/vcs/worktree.h"

/* repo.c */

struct repo_copy {
    const char *root;   /* here */
    const char *folder; /* there */
    const char *format, *shallow, *origin, *origin_head;
    json_t *refs; /* name -> object id: all that the copy will have */
    struct repo_copy *submodules;
    size_t submodule_count;
};

/* `tips` are the commits that must arrive with their history, `built` those that may be checked out, and `trunk` the
 * tracked branch if the user has named one. */
bool repo_describe(struct arena *arena, struct repo_copy *repo, const char *root, const char *folder,
                   struct strings tips, struct strings built, const char *trunk, struct error *err);
/* Sends only the objects that the machine lacks. `scratch` is a folder here. */
bool repo_send(const struct repo_copy *repo, struct connection *connection, const char *scratch, struct error *err);

/* file_set.c */

struct file_set {
    const char *folder; /* there */
    const char *base;   /* here; the files are named from it */
    json_t *files;      /* by name: a hash and whether it is executable, or a link's target */
    uint64_t bytes;
};

struct file_set file_set_open(struct arena *arena, const char *folder, const char *base);
/* Adds the file that the name leads to, or with `keeps_links` a link as a link. Anything else is left out.
 * Past the limits of a set it fails with ERR_INPUT. */
bool file_set_add(struct file_set *set, const char *name, bool keeps_links, struct error *err);
bool file_set_send(const struct file_set *set, struct connection *connection, struct error *err);

/* suite_files.c */

/* Appends the files that any text in the suite's file names by a relative path, or from `repo` if that is not NULL, at
 * any value of its parameters. A folder stands for its files, other than those under `except`. */
bool suite_named_files(struct arena *arena, struct strings *files, const char *suite_path, const char *repo,
                       const char *except, struct error *err);

/* unseen.c */

/* Adds the files that git status does not show to the tree's edits. `except` is a folder to leave out. */
bool unseen_edits_add(struct arena *arena, struct worktree *tree, struct strings suite_files, const char *except,
                      struct error *err);
