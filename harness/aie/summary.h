/* What a trace says about the invocations of a kernel on one core. */
#pragma once

#include "base/json.h"
#include "harness/aie/trace.h"

struct aie_summary {
    double *cycles; /* of each invocation, from event0 to event1 */
    size_t count;
    json_t *description;     /* the run file's "aie", owned by the arena */
    struct strings warnings; /* why the numbers may not be the whole story */
};

/* `expected` is how many invocations there should be, or 0 if that is not known. */
struct aie_summary aie_summarise(struct arena *arena, const struct aie_trace *trace, const struct aie_stream *core,
                                 size_t expected);
