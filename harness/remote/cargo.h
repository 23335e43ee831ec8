/* All that travels to a machine for one command: commits, uncommitted edits, and suites from outside the repository.
 * It is gathered once, and may then be sent by any thread. */
#pragma once

#include "harness/jobs/session.h"
#include "harness/remote/parcel.h"
#include "harness/remote/repo.h"

/* Suites, and the code that they measure. */
struct consignment {
    const char *root; /* NULL outside a repository */
    struct strings suites;
    struct strings tips, built; /* as in repo_describe() */
    bool with_working_tree;

    /* Filled in by cargo_add(). */
    const char *folder_there;
    struct strings suites_there;
    bool dirty;
};

struct cargo {
    struct session *session;
    struct travelling_repo *repos;
    struct parcel *parcels;
    size_t repo_count, parcel_count;
    struct strings there, here; /* pairs of folders */
    json_t *checkouts;          /* requests */
};

struct cargo cargo_open(struct session *session);
bool cargo_add(struct cargo *cargo, struct consignment *consignment, struct error *err);
/* Stands for the content of all but the commits. */
struct digest cargo_digest(const struct cargo *cargo);
bool cargo_send(const struct cargo *cargo, struct connection *connection, struct error *err);
/* What an agent in the folder `work` has said, with each path of the cargo as it is here. */
const char *cargo_translate(struct arena *arena, const struct cargo *cargo, const char *work, const char *text);
