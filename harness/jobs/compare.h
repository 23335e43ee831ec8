/* bench-run compare: two suites, or one suite at two revisions. Nothing is stored. */
#pragma once

#include "harness/jobs/session.h"

struct compared {
    struct strings suites;
    const char *revision; /* as the user typed it; NULL for the working tree */
    bool at_merge_base;   /* of that revision and the head */
};

bool compare_run(struct session *session, struct compared base, struct compared head, struct error *err);
/* Finds the merge base, if that is wanted. If not, warns of a base that has moved on: its own changes would be laid on
 * the head, reversed. For an errand, home has done this. */
bool compare_settle_base(struct session *session, struct compared *base, const char *head, struct error *err);
