/* What github-action-benchmark's history and its custom JSON share: a list of {"name", "value", "unit"}. */
#pragma once

#include "results/import/importer.h"

/* Puts `prefix` before each name. `bigger`: the action was told that bigger is better. */
void action_read_benches(struct readings *readings, const json_t *benches, const char *prefix, bool bigger);
