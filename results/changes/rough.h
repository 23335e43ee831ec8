/* Steps in a series that mixes full values with rough ones (see struct entry_value). A rough value tends to be worse,
 * so a step can come from the mix alone, as when a kernel stops changing and is from then on timed briefly. */
#pragma once

#include "results/detect/detect.h"
#include "results/history/line.h"

struct rough_check {
    const double *values;
    const bool *is_rough; /* of each value */
    struct level_step step;
    struct span room; /* the points between the neighbouring steps */
    bool is_worse;
    bool may_be_commit; /* nothing clears the commit at the step */
};

/* Whether the step is also there when like is compared with like. True where all values are full. */
bool rough_step_stands(const struct rough_check *check);
