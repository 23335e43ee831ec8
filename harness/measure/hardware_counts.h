/* What the CPU's own counters say of one call, where the machine offers them. */
#pragma once

#include "harness/measure/side.h"

enum hardware_event { CPU_CYCLES, CPU_INSTRUCTIONS, CPU_CACHE_MISSES, CPU_BRANCH_MISSES, HARDWARE_EVENT_COUNT };

struct hardware_counts {
    const char *absent[HARDWARE_EVENT_COUNT]; /* why that event was not counted, or NULL */
    double values[HARDWARE_EVENT_COUNT];      /* of all threads, in user space: the mean over warm calls */
};

/* Calls the kernel for about `seconds` in each of as few fresh processes as the counters fit in, and checks its output.
 * Without a PMU it does not load the kernel. A failure is the kernel's own. The reasons live in the arena. */
bool hardware_counts_take(struct arena *arena, struct hardware_counts *counts, struct side *side, double seconds,
                          struct error *err);
/* Its key in a run file, as "cache_misses". */
const char *hardware_event_name(enum hardware_event event);
