/* Pinning a kernel's threads, whichever runtime has started them. */
#pragma once

#include "base/json.h"
#include "harness/measure/placement.h"

#include <sys/types.h>

/* Confines every thread of a process to the placement. Where it has exactly one thread for each CPU, each gets its own;
 * otherwise nobody can tell which will work, and the scheduler spreads them. */
bool threads_pin(const struct topology *topology, const struct placement *placement, pid_t pid, struct error *err);
/* Reads back the CPUs that each thread may use: as text in `bindings`, and all together in `all`. */
void threads_read_back(struct arena *arena, struct strings *bindings, hwloc_bitmap_t all,
                       const struct topology *topology, pid_t pid);
