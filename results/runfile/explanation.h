/* The JSON of what a comparison says about a change's cause: "explanation" and "random_layouts".
 * Files of format 1 from before these fields may use their names for anything, so reading never fails. */
#pragma once

#include "results/runfile/run.h"

/* A new reference, or NULL for NULL. The members of the evidence follow "cause", "function" and "text". */
json_t *explanation_json(const struct explanation *explanation);
/* NULL unless `object` has a "text". A cause that this version does not know is CAUSE_UNKNOWN, and its word stays in
 * the evidence. The result lives in the arena and points into `object`. */
const struct explanation *explanation_read(struct arena *arena, json_t *object);

/* A new reference with the ratios as they are given, or NULL if no such pairs were taken. */
json_t *random_layouts_json(const struct random_layouts *layouts);
/* Has no pairs unless `object` is complete. */
struct random_layouts random_layouts_read(const json_t *object);
