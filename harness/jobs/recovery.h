/* Telling of changes: those of a run, and those that an earlier process measured but did not live to record. */
#pragma once

#include "harness/jobs/session.h"

/* Appends a line for each change against an anchor that the run shows. */
void run_list_changes(struct arena *arena, struct strings *lines, const struct run *run);
/* Finishes the journals in the session's data folder, and tells of their changes. A slowdown among them has moved its
 * anchor, so no later run would show it: if the job's head contains it, it fails the job. */
bool recover_runs(struct arena *arena, struct outcome *outcome, const struct session *session, struct error *err);
