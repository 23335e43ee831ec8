/* Cold caches. */
#pragma once

#include <stddef.h>

/* Writes the bytes back to memory and drops them from the caches of every core. Returns once that is done. */
void flush_from_caches(void *start, size_t length);
