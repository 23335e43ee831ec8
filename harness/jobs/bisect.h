/* bench-run bisect: the commit at which one case changed its speed, by paired verdicts. */
#pragma once

#include "harness/jobs/session.h"

/* Prints each step, and last the commit's id. If no single commit is to blame, it prints a range and sets
 * session->failed. Verdicts are kept under --data, so the same command goes on where it was stopped. */
bool bisect_run(struct session *session, const char *range, struct error *err);
