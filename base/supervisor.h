/* Ends every process that this program started, directly or not, including daemons that left their process group.
 *
 * The program runs as two processes: the supervisor, which keeps the process id that the user knows, and its child,
 * which does the work. Both adopt orphans, so if either is killed, the other ends all that is left and then exits. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

/* Forks, and returns in the child. The supervisor passes signals on, and exits with the child's status. If a signal
 * kills the child, the supervisor dies of the same one; or, given a `name`, it prints what happened and exits with 128
 * plus the signal's number. Call this before starting a thread, taking a lock or opening a database. */
bool supervisor_start(const char *name, struct error *err);
/* The process id by which the user knows this program. */
pid_t supervisor_pid(void);
/* If so, one thread is ending all descendants, and the others must start no more. */
bool supervisor_was_killed(void);

/* The next two do nothing unless supervisor_start() has been called. */

/* Ends all descendants, and returns once they are gone. Call it only while no `struct process` is running. It costs one
 * system call if there are none. */
void supervisor_end_descendants(void);
/* Collects the adopted orphans that have exited, as init would: a script may be waiting for one to disappear. */
void supervisor_reap_orphans(void);
