/* bench-run history: a run for each commit of a range. */
#pragma once

#include "harness/workflow/session.h"

/* Measures, oldest first, the cases that the local store lacks for each first-parent commit; with `again`, all. */
bool history_run(struct session *session, const char *range, bool again, struct error *err);
