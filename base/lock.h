/* A file that one process holds at a time. It is made if need be, and its holder may remove it. */
#pragma once

#include "base/arena.h"

/* Holds it until the arena is freed or the process ends, however that happens. If another has it, prints `notice`
 * unless that is NULL, and waits until it is free or Ctrl-C. */
bool file_lock(struct arena *arena, const char *path, const char *notice, struct error *err);
/* The same, but if another has it, sets *is_busy and fails at once with ERR_SYSTEM. */
bool file_try_lock(struct arena *arena, bool *is_busy, const char *path, struct error *err);
/* As file_lock(), but any number of processes can hold it in this way at once. */
bool file_lock_shared(struct arena *arena, const char *path, struct error *err);
