/* The harness owns a kernel's thread count and pinning, whichever runtime starts the threads. */
#pragma once

#include "base/json.h"
#include "harness/measure/placement.h"

#include <sys/types.h>

/* True for a variable that threads_environment() sets or removes. */
bool threads_own_variable(const char *name);
/* Tells every runtime that we know how many threads to start, and to leave their pinning alone. */
struct strings threads_environment(struct arena *arena, unsigned threads);

/* Confines every thread of a process to the placement. Where it has exactly one thread for each CPU, each gets its own;
 * otherwise nobody can tell which will work, and the scheduler spreads them. */
bool threads_pin(const struct topology *topology, const struct placement *placement, pid_t pid, struct error *err);
/* Reads back the CPUs that each thread may use: as text in `bindings`, and all together in `all`. */
void threads_read_back(struct arena *arena, struct strings *bindings, hwloc_bitmap_t all,
                       const struct topology *topology, pid_t pid);
