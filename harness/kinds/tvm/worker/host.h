/* What a TVM library expects of the program that loads it: error hooks, a thread pool and a workspace allocator. */
#pragma once

#include "harness/worker/protocol.h"

/* Loads the job's "runtime" libraries, if any, then its "library", and connects it to TVM's services or to ours. */
bool tvm_host_load(void **library, const struct worker_job *job, struct error *err);
/* After a failed call: takes over an error that was raised inside TVM's runtime, past our hooks. */
void tvm_host_collect_error(void);
/* The first error that a kernel reported, or NULL. */
const char *tvm_host_error(void);
