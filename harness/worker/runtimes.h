/* The threading runtimes that a kernel may have loaded. Their thread counts are set, then read back. */
#pragma once

#include "harness/worker/protocol.h"

void runtimes_set_threads(void *library, unsigned threads);
/* Returns how many were found. */
size_t runtimes_get_threads(struct runtime_threads *found);
