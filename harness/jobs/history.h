/* bench-run history: each first-parent commit of a range that a machine has not yet measured, oldest first.
 *
 * On a cluster the missing commits are cut into stretches, one for each node. The last commit waits for all of them,
 * and is then paired with the real anchors, so that small slowdowns which add up across stretches still show. */
#pragma once

#include "harness/jobs/transport.h"

/* Ends with a list of the changes, even after a failure. Fails with ERR_INPUT if no commit had a case. */
bool history_run(struct transport *transport, struct arena *arena, struct outcome *outcome, struct error *err);
