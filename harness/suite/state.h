/* A function's state as settings of its program. They go to the worker, count in its identity, and are kept with an
 * anchor, which is thus called with its own set-up. Unlike a kind's settings, they are no part of the workload. */
#pragma once

#include "harness/suite/suite.h"

struct strings state_settings(struct arena *arena, struct kernel_state state);
/* The strings stay those of the settings, among which there may be others. */
struct kernel_state state_of_settings(struct strings settings);
