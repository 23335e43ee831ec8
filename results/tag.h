/* Tags: 64-bit hashes, the same in every store, by which rows that come by the million tell things apart. */
#pragma once

#include "base/json.h"

#include <stdint.h>

/* 0 for NULL. */
int64_t tag_of(const char *text);
/* 0 for an empty object. */
int64_t tag_of_json(const json_t *object);
/* Compact text with sorted keys, so that equal values have equal text. */
const char *canonical_json(struct arena *arena, const json_t *value);

/* The parts of an environment and a placement that bear on speed and stay put from one boot to the next. */
json_t *setting_json(struct arena *arena, const json_t *environment, const json_t *placement);
/* The parts of an artifact that say which code ran. Empty without a hash. */
json_t *code_json(struct arena *arena, const json_t *artifact);
