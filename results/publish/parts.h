/* What the files of results/publish/ share. */
#pragma once

#include "base/file.h"
#include "base/hash.h"
#include "results/publish/publish.h"

/* A store as plain files: FOLDER/runs/XX/ID.json and FOLDER/records/XX/ID.json, where XX comes from a hash of the id.
 * None is ever edited or removed, so any number of stores can add to one folder. */

/* Adds what the store lacks, and counts it in result->fetched. A file that it cannot take is left alone, with a line in
 * result->warnings: one bad file must not stop everyone's publishing. */
bool archive_read(struct store *store, struct arena *arena, struct publication *result, const char *folder,
                  struct error *err);
/* Writes what the folder lacks. */
bool archive_write(struct store *store, struct archive_counts *written, const char *folder, struct error *err);

/* A branch of a remote repository, checked out in a repository of our own under --data. The user's repository is only
 * asked for the remote's address and how to log in there. */
struct branch {
    struct arena *arena;
    const char *name;
    const char *shown;  /* the remote, without any password */
    const char *folder; /* the checkout */
    const char *tip;    /* as last fetched; NULL if the remote has no such branch */
    struct strings env; /* git's settings, which stay off the disk and off command lines */
};

/* `remote` is a remote of the repository around the working folder, or else a URL or a path. Waits until no other
 * process uses the checkout, and keeps it until the arena is freed. */
bool branch_open(struct arena *arena, struct branch *branch, const char *data_folder, const char *remote,
                 const char *name, struct error *err);
/* Makes the checkout what the remote has now, whatever was left in it. */
bool branch_fetch(struct branch *branch, struct error *err);
/* Commits these paths of the checkout on top of the tip. *commit is NULL if they are as the tip has them. */
bool branch_commit(struct branch *branch, const char **commit, struct strings paths, const char *message,
                   struct error *err);
/* Never forced, so it fails if another has pushed since the fetch. */
bool branch_push(struct branch *branch, const char *commit, struct error *err);
