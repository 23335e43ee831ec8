/* The roofs of this machine, one for each set of CPUs: measured when first needed, and kept in DATA/roofs. */
#pragma once

#include "harness/roof/share.h"
#include "results/runfile/run.h"

struct roofs {
    struct arena *arena;
    const struct topology *topology;
    const char *data;
    const char *machine; /* this and the rest start as zero */
    struct kept_roof *items;
    size_t count;
};

/* Sets the `roof` of a case that has a time and declares its work. A roof that cannot be measured becomes a note. */
void roofs_rate(struct roofs *roofs, struct case_result *result, struct demand demand, unsigned threads);
/* The run file's "roofs": those that cases have used. */
json_t *roofs_json(const struct roofs *roofs);
/* The roof for so many threads if it has been measured, else NULL. */
const struct roof *roofs_find(struct roofs *roofs, unsigned threads);
