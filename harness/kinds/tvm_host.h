/* What a TVM library expects of the program that loads it: error hooks, a thread pool and a workspace allocator. */
#pragma once

#include "harness/worker/protocol.h"

/* Loads the job's "runtime" libraries, if any, then its "library", and connects it to TVM's services or to ours. */
bool tvm_host_load(void **library, const struct job *job, struct error *err);
/* The first error that a kernel reported, or NULL. */
const char *tvm_host_error(void);
