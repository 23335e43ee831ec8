/* A suite outside the repository can change with no commit. */
#pragma once

#include "harness/jobs/session.h"

/* A hash of the suite's file and of those that the case names in its folder; not of the whole folder, into which runs
 * may write. "" for a suite in the repository. */
const char *outside_suite_hash(struct arena *arena, struct session *session, const struct bench_case *bench);
