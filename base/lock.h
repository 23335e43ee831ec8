/* A file that one process holds at a time. */
#pragma once

#include "base/arena.h"

/* Holds it until the arena is freed or the process ends, however that happens. If another has it, waits until it is
 * free or Ctrl-C, or without `wait` fails at once with ERR_SYSTEM. */
bool file_lock(struct arena *arena, const char *path, bool wait, struct error *err);
