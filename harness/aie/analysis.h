/* From a core's trace and what the user knows of its kernel to a case's cycles and its "aie". */
#pragma once

#include "harness/aie/efficiency.h"
#include "harness/aie/trace.h"
#include "results/runfile/run.h"

struct aie_kernel {
    size_t invocations; /* in one trace; 0 if not known */
    struct aie_work work;
    const struct device *device; /* needed if work is declared */
};

/* Reads Perfetto JSON or a raw trace, whichever `data` holds. A raw one is named from the file `design`, else from the
 * list `events`, else by inference. Fails with ERR_INPUT. */
bool aie_trace_parse(struct arena *arena, struct aie_trace *trace, const char *data, size_t length, const char *origin,
                     const char *design, const char *events, struct error *err);

/* Gives the result its `aie`, its notes and the metric `cycles`. Fails with ERR_FAILED if the core made no invocation,
 * and with ERR_INPUT if the declared work is impossible. */
bool aie_analyse(struct arena *arena, struct case_result *result, const struct aie_trace *trace,
                 const struct aie_stream *core, const struct aie_kernel *kernel, struct error *err);
