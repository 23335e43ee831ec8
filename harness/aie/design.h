/* Which events a design traces, as its writes to the trace units' registers show. */
#pragma once

#include "harness/aie/trace.h"

struct aie_selection {
    enum aie_unit unit;
    int row, column;
    uint8_t codes[AIE_SLOTS];
};

struct aie_design {
    struct aie_selection *selections;
    size_t count;
};

struct aie_design aie_design_from_instructions(struct arena *arena, const struct words *instructions);
/* From instructions or from lowered MLIR. Fails with ERR_INPUT, also if the design traces nothing. */
bool aie_design_parse(struct arena *arena, struct aie_design *design, const char *data, size_t length,
                      const char *origin, struct error *err);
/* NULL if the design does not trace that unit. */
struct aie_selection *aie_design_find(const struct aie_design *design, enum aie_unit unit, int row, int column);
