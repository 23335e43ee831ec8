/* A git repository whose commits travel to each machine, with those of its submodules that we have. */
#pragma once

#include "harness/remote/connection.h"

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
