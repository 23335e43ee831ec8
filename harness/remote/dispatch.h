/* --on: has registered machines do a job, all at once. Their runs are spooled and stored here as they arrive. */
#pragma once

#include "harness/jobs/session.h"
#include "targets/registry.h"

struct dispatch;

/* Gathers what must travel, and waits while another process has the same command. `outputs` are the files that the
 * command will write, which do not travel. The result lives in the session's arena. */
bool dispatch_open(struct dispatch **out, struct session *session, struct lab_machines machines, struct strings outputs,
                   struct error *err);
/* Fills in one outcome for each machine. A machine that fails spares the others, and is the error in the end.
 * What was finished is remembered, so that the same command then does only the rest. */
bool dispatch_run(struct dispatch *dispatch, struct outcome *outcomes, struct error *err);
/* Call once all machines have finished and their outcomes are reported, so that the same command measures afresh. */
bool dispatch_forget(const struct dispatch *dispatch, struct error *err);
