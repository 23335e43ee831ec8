/* bench-run compare: two suites, or one suite at two revisions. Nothing is stored. */
#pragma once

#include "harness/workflow/session.h"

struct compared {
    struct strings suites;
    const char *revision; /* as the user typed it; NULL for the working tree */
    bool at_merge_base;   /* of that revision and the head */
};

bool compare_run(struct session *session, struct compared base, struct compared head, struct error *err);
