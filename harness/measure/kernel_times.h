/* Where a model's time goes. */
#pragma once

#include "harness/measure/side.h"

/* Calls the side's model in a process of its own, with a clock around each of its kernels. Gives the run file's
 * `kernels`, the largest share first. */
bool kernel_times_take(struct arena *arena, json_t **kernels, struct side *side, struct error *err);
