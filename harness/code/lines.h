/* The source lines of a binary's instructions, from its debug information. */
#pragma once

#include "base/arena.h"

/* NULL if the file has none. It lives in the arena. */
struct lines *lines_open(struct arena *arena, const char *path);
/* As "dense.c:41", in the arena of the lines; NULL if that is not known. `lines` may be NULL. */
const char *lines_find(const struct lines *lines, uint64_t address);
