/* Inside harness/jobs: what its files offer each other. */
#pragma once

#include "harness/jobs/run.h"
#include "harness/jobs/transport.h"

/* The kinds of job. job_run() calls one during the session's turn. The outcome starts as zero, and lives in the arena.
 */
typedef bool job_function(struct arena *arena, struct outcome *outcome, struct session *session, struct error *err);

job_function run_working_tree, run_comparison, run_bisection, run_profile, run_commit, run_build, run_ranking;

/* Whether the machines that confirmed a commit all name the same. Tells that commit, or else the whole range. */
bool bisections_agree(const struct session *session, const struct outcome *outcomes, size_t count);

/* anchored.c */

/* As run_measure(). Only a revision that is `tracked` and clean moves anchors. If the list of a case's anchors cannot
 * be read, the case is incomparable, and the call fails with ERR_SYSTEM once the run is recorded. */
bool anchored_measure(struct outcome *outcome, const struct revision *revision, bool tracked, struct error *err);
/* The subject's build as it would be kept for that commit, with no flag set. */
struct kept_build anchored_describe(struct arena *arena, const struct revision *revision,
                                    const struct subject *subject);

/* against_anchor.c */

struct anchored_case {
    const struct revision *revision;
    const char *folder; /* of the anchors */
    struct measurement *measurement;
    struct anchor_plan plan; /* with an anchor */
    const char *suite;       /* see struct kept_build */
};

/* Leaves the side without a program if the build's files are gone. */
bool anchored_open_program(const struct anchored_case *own, struct other_side *side, const struct kept_build *kept,
                           struct error *err);
/* Times the case, and gives its result a comparison and, for a change of its code, an attribution. */
bool anchored_compare(struct anchor_finding *found, const struct anchored_case *own, double share, struct error *err);

/* kept_outputs.c */

/* For check = "base": makes a kept build's outputs the expected ones. The plan needs no anchor. `sets_outputs` tells
 * whether later builds are to be checked against this one. */
bool anchored_expect_base(const struct anchored_case *own, bool *sets_outputs, struct error *err);

/* outside.c */

/* A hash of the suite's file and of those that the case names in its folder; not of the whole folder, into which runs
 * may write. "" for a suite in the repository. */
const char *outside_suite_hash(struct arena *arena, struct session *session, const struct bench_case *bench);

/* history.c */

/* Ends with a list of the changes, even after a failure. Fails with ERR_INPUT if no commit had a case. */
bool history_run(struct transport *transport, struct arena *arena, struct outcome *outcome, struct error *err);

/* rank_groups.c */

/* The variants that are ranked against each other. */
struct task_group {
    const char *name;
    struct task *tasks;
    size_t count;
};

/* Sorts the revision's tasks into groups by the job's `over`, and leaves out those that lack all that it names. Fails
 * with ERR_INPUT for an unknown name, and for a group that cannot be ranked. */
bool rank_groups(struct task_group **groups, size_t *count, const struct revision *revision, struct error *err);

/* seeds.c */

/* How far back a seed is looked for, where the commits before do not build. */
enum { SEED_REACH = 8 };

/* Does what the job's `seeding` asks for its cases that are not done, during the session's turn. */
bool seeds_build(struct session *session, struct error *err);
