/* How long a loop's iterations must wait for each other. The latencies are rough ones, common to recent x86 cores. */
#pragma once

#include "harness/code/instruction.h"

/* The cycles that the longest chain of dependent instructions adds in each iteration. It follows registers, and memory
 * at addresses that the loop does not change. */
double latency_of_loop(const struct instruction *const *body, size_t count);
