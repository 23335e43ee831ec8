/* The kinds of job, one file each. Only job_run() calls them, during the session's turn. */
#pragma once

#include "harness/jobs/session.h"

/* Does the session's job. The outcome starts as zero, and lives in the arena. */
typedef bool job_function(struct arena *arena, struct outcome *outcome, struct session *session, struct error *err);

job_function run_working_tree, run_comparison, run_bisection, run_profile, run_commit, run_build;

/* Whether the machines that confirmed a commit all name the same. Tells that commit, or else the whole range. */
bool bisections_agree(const struct session *session, const struct outcome *outcomes, size_t count);
