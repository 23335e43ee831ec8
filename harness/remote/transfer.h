/* All that travels to a machine for one command: commits, uncommitted edits, and suites from outside the repository.
 * It is gathered once, and may then be sent by any thread. */
#pragma once

#include "harness/jobs/session.h"
#include "harness/remote/transfer_parts.h"

struct transfer {
    struct session *session;
    struct strings outputs; /* files here that stay behind */
    struct repo_copy *repos;
    struct file_set *file_sets;
    size_t repo_count, file_set_count;
    json_t *checkouts;          /* requests */
    struct strings there, here; /* pairs of folders */
    struct strings suites;      /* there: the job's, and then its base's */
    bool dirty;                 /* the head's working tree is */
    const char *branch;         /* that is checked out in it */
    struct digest digest;       /* of the content of all but the commits */
};

/* For the session's job. */
bool transfer_gather(struct transfer *transfer, struct session *session, struct strings outputs, struct error *err);
bool transfer_send(const struct transfer *transfer, struct connection *connection, struct error *err);
/* The job with the paths that its files have on a machine. */
struct job transfer_job(const struct transfer *transfer, struct job job);
/* What an agent in the folder `work` has said, with each path of the transfer as it is here. */
const char *transfer_translate(struct arena *arena, const struct transfer *transfer, const char *work,
                               const char *text);
