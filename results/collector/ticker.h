/* A thread that does one chore again and again. */
#pragma once

#include "base/arena.h"

struct ticker;

/* `chore` returns the seconds until it is due again. Freeing the arena ends the thread, and waits for it. */
bool ticker_start(struct arena *arena, struct ticker **out, double (*chore)(void *), void *context, struct error *err);
/* Has the chore begin once more, without its pause. */
void ticker_wake(struct ticker *ticker);
