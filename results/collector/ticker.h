/* A thread that calls one function repeatedly, with a pause between calls. */
#pragma once

#include "base/arena.h"

struct ticker;

/* `task` returns the seconds until it is due again. Freeing the arena ends the thread, and waits for it. */
bool ticker_start(struct arena *arena, struct ticker **out, double (*task)(void *), void *context, struct error *err);
/* Ends the current pause, or skips the next one. */
void ticker_wake(struct ticker *ticker);
