/* One run: the cases of a revision, measured and reported. */
#pragma once

#include "harness/workflow/revision.h"

/* Measures the revision's tasks during the session's turn. Whatever has finished is in `run` even on failure. */
bool run_measure(struct run *run, const struct revision *revision, struct error *err);
/* Saves and sends what was measured, then passes on the outcome of measuring, which `err` holds if not `measured`. */
bool run_report(struct session *session, const struct run *run, bool measured, struct error *err);

/* bench-run SUITE...: the working tree. */
bool run_working_tree(struct session *session, struct error *err);
