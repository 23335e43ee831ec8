/* The names of events. A raw trace has only slots; each aie_name_* function names all of its tracks. */
#pragma once

#include "harness/aie/design.h"

/* Today's spelling of a core's event, such as PORT_RUNNING_0 for "PortRunning0". Any other name stays as it is. */
char *aie_event_spelling(struct arena *arena, const char *name);

/* All fail with ERR_INPUT. */

/* `list` has the cores' events by slot, separated by commas. */
bool aie_name_from_list(struct arena *arena, struct aie_trace *trace, const char *list, struct error *err);
bool aie_name_from_design(struct arena *arena, struct aie_trace *trace, const struct aie_design *design,
                          struct error *err);
/* Finds the two events that bound an invocation by their pattern, and fails unless that leaves no doubt. */
bool aie_name_by_inference(struct arena *arena, struct aie_trace *trace, struct error *err);
