/* A counting semaphore for memory or request slots. Threads that wait are served in the order in which they came. */
#pragma once

#include "base/arena.h"

struct quota;

/* It lasts until the arena is freed. */
struct quota *quota_make(struct arena *arena, size_t amount);
/* False if so much was not free within `wait` seconds, which may be 0. */
bool quota_take(struct quota *quota, size_t amount, double wait);
void quota_give(struct quota *quota, size_t amount);
