/* A case's "aie" as text for people. */
#pragma once

#include "base/json.h"

/* Whole lines, each indented. */
char *aie_describe(struct arena *arena, json_t *aie);
/* The efficiency table as one sentence, or NULL if there is none. */
const char *aie_describe_briefly(struct arena *arena, const json_t *aie);
