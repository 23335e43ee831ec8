/* Which kept builds a commit is paired with, where a change is laid, and which builds stay. docs/history.md states the
 * rules. Nothing here reads a file or measures. */
#pragma once

#include "harness/anchors/kept_builds.h"
#include "results/runfile/run.h"

/* A commit and its ancestors, nearest first. */
struct commit_line {
    struct strings ids;
    struct map places; /* an id -> its item in `ids` */
    bool dirty;        /* the tree has edits on top of the first */
};

struct commit_line commit_line_of(struct arena *arena, struct strings ids, bool dirty);

struct anchor_plan {
    const struct kept_build *anchor;   /* NULL if there is none, and then so is `previous` */
    const struct kept_build *previous; /* of the nearest measured commit, which may be the anchor */
    bool was_edited;                   /* a build with other arguments or inputs is kept */
};

/* A commit that is measured again gets the same plan as the first time, so that a retry cannot make a regression pass.
 */
struct anchor_plan anchor_plan_for(const struct commit_line *line, struct kept_builds kept, const char *workload);

/* For a change against the anchor, given how the build compares with the previous one. Returns the last build that is
 * known not to have the change. `suite` is as the new build would have it. */
const struct kept_build *anchor_attribute(enum attribution_kind *kind, struct anchor_plan plan,
                                          const struct comparison *whole, const struct comparison *step,
                                          const char *suite);

/* What one finished case changes in its list. */
struct anchor_move {
    const char *file; /* see anchors_file_name() */
    struct kept_build build;
    const char *used; /* the commit whose build it was compared with, or NULL */
    bool used_seed;   /* that was a seed */
    bool promotes;    /* that becomes an anchor */
};

/* The move of a build whose flags are yet to be set. `verdict` is against the plan's anchor; if that could not be run,
 * against the previous build; and VERDICT_INCOMPARABLE if there was no comparison. */
struct anchor_move anchor_move_for(struct anchor_plan plan, struct kept_build build, enum verdict verdict,
                                   bool anchor_failed);
/* The list after the move. The builds that were used longest ago give way. */
struct kept_builds anchor_move_apply(struct arena *arena, struct kept_builds kept, const struct anchor_move *move);
