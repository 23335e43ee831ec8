/* A cause in one or two plain sentences, which tell of the head as it is now. */
#pragma once

#include "harness/explain/cause.h"

/* `difference` is NULL where there are no profiles. `missing` says which evidence could not be had, or is NULL. */
const char *sentence_make(struct arena *arena, enum cause cause, const struct comparison *comparison,
                          const struct difference *difference, const char *missing);
