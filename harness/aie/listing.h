/* The hardware loops in what llvm-aie's `llvm-objdump -d` prints. */
#pragma once

#include "base/json.h"

bool aie_is_listing(const char *text);
/* The run file's aie.loops, owned by the arena. Fails with ERR_INPUT. */
bool aie_listing_parse(struct arena *arena, json_t **loops, const char *text, const char *origin, struct error *err);
bool aie_listing_load(struct arena *arena, json_t **loops, const char *path, struct error *err);
