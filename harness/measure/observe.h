/* Recording how a case really ran, and noting where that was not as asked. */
#pragma once

#include "harness/measure/side.h"
#include "results/runfile/run.h"

/* Sets the result's placement from a process that has been timed and still lives. A threading runtime with more
 * threads than the case has is ERR_FAILED. */
bool observe_side(struct arena *arena, struct case_result *result, struct side *side, const struct pages *pages,
                  struct error *err);
/* Sets the result's sampling, once the last process has stopped. */
void observe_sampling(struct arena *arena, struct case_result *result, const struct side *side, size_t processes,
                      uint64_t batch, uint64_t calls);
