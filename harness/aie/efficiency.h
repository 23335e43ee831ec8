/* How near a kernel comes to what its tile can do, as mlir-aie's programming guide reckons it. */
#pragma once

#include "base/json.h"
#include "targets/device.h"

/* The bytes that one invocation reads, or writes, in buffers that each have a stream of their own. */
struct aie_traffic {
    double total, largest;
};

/* Of one invocation. */
struct aie_work {
    double macs;
    const char *type; /* of the operands; needed with macs */
    bool elementwise;
    struct aie_traffic in, out;
};

void aie_traffic_add(struct aie_traffic *traffic, double bytes);

static inline bool aie_work_is_declared(const struct aie_work *work) {
    return work->macs > 0 || work->in.total > 0 || work->out.total > 0;
}

/* The run file's aie.efficiency, owned by the arena, for an invocation that took `cycles`. Fails with ERR_INPUT if
 * the device has no rate for the type, or could not have done that work so fast. */
bool aie_efficiency(struct arena *arena, json_t **table, const struct aie_work *work, const struct device *device,
                    double cycles, struct error *err);
