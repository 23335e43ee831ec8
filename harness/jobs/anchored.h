/* Runs that are stored: each case is paired with its anchor, the last build that was accepted on this machine. */
#pragma once

#include "harness/jobs/run.h"

/* As run_measure(). Only a revision that is `tracked` and clean leaves marks for later commits. */
bool anchored_measure(struct run *run, const struct revision *revision, bool tracked, struct error *err);
/* bench-run SUITE...: the working tree. */
bool anchored_run_working_tree(struct session *session, struct error *err);
