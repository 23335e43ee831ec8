/* Which code a job measures. This is settled once, where the user is, so that all machines measure the same. */
#pragma once

#include "harness/jobs/session.h"

/* Turns the revisions of the session's job into full ids, and checks the head's waivers. Warns of a base that has
 * moved on: its own changes would be laid on the head, reversed. */
bool job_resolve(struct session *session, struct error *err);

/* A repository and the suites that measure it. */
struct job_source {
    const char *root; /* NULL outside a repository */
    struct strings suites;
    struct strings tips;  /* the commits that are needed with their history */
    struct strings built; /* those that may be checked out */
    bool with_working_tree;
};

/* What a machine needs to run the session's job: the head's source, and the base's if that lies in another clone.
 * Their suites are the job's `suites` and then its `base_suites`. */
bool job_list_sources(struct session *session, struct job_source sources[2], size_t *count, struct error *err);
/* The commits that a job builds for certain. "" is the working tree. */
struct strings job_builds(struct arena *arena, const struct job *job);
/* The repository of a comparison's `base_suites`. Of two suites in two clones, each has its own. */
bool job_base_root(struct session *session, const char **root, struct error *err);
