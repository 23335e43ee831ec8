/* The lock by which all runs on a machine, of every user, take turns. The system drops it when its holder dies. */
#pragma once

#include "base/arena.h"

struct machine_lock {
    int fd;
};

/* Waits for our turn. If another run has it, on_wait(context, its process id or 0) is called first. */
bool machine_lock_take(struct machine_lock *lock, void (*on_wait)(void *, long), void *context, struct error *err);
/* The same for the accelerators, until the arena is freed. Its file lies beside the machine's, so runs that divide the
 * CPUs among several locks still share this one. Giving it up ends no process. */
bool device_lock_take(struct arena *arena, void (*on_wait)(void *, long), void *context, struct error *err);
/* First ends whatever this program started and is still running, so that the next run has the CPUs to itself. */
void machine_lock_release(struct machine_lock *lock);
