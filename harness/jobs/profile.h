/* bench-run profile: one case's pinned loop under a tool such as perf. */
#pragma once

#include "harness/jobs/session.h"

/* `revision` is as the user typed it, or NULL for the working tree. The worker's path is added to `tool`. */
bool profile_run(struct session *session, const char *revision, struct strings tool, struct error *err);
