/* The instructions in which a build's time goes, as text without addresses. */
#pragma once

#include "harness/explain/difference.h"

/* The regions from the costliest on. The array ends with NULL. */
const struct region **hot_regions(struct arena *arena, const struct profile *profile);
/* One instruction of a region. A jump leads back, ahead, or out of it. */
const char *hot_instruction_text(struct arena *arena, const struct region *region, size_t place);
/* For each side: what it executes in the hot functions and the other side does not. The functions come in one order
 * for both, and the one with the added time first, so that a diff of the two starts with what matters. */
const char *hot_listing(struct arena *arena, const struct difference *difference, size_t side);
