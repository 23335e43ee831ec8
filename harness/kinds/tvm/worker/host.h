/* What a TVM library expects of the program that loads it: error hooks, a thread pool and a workspace allocator. */
#pragma once

#include "harness/kinds/tvm/worker/abi.h"
#include "harness/worker/caller.h"

/* Loads the job's "runtime" libraries, if any, then its "library", and connects it to TVM's services or to ours. */
bool tvm_host_load(void **library, const struct worker_job *job, struct error *err);
/* After a failed call: takes over an error that was raised inside TVM's runtime, past our hooks. */
void tvm_host_collect_error(void);
/* From now on TVM's runtime learns of a kernel's errors too, as it must where it is the caller. */
void tvm_host_share_errors(void);
/* The first error that a kernel reported, or NULL. */
const char *tvm_host_error(void);

/* pool.c: our own thread pool and workspace allocator, with the signatures of TVM's. They stay the same from one TVM
 * commit to the next, and never rebind a thread. */

/* The threads start with the first launch. The caller is one of them. */
void tvm_pool_configure(unsigned threads);
/* Runs task ids 0 to count - 1, or one for each thread if `count` is 0. Returns 0 if all did. */
int tvm_pool_launch(tvm_task *task, void *closure, int count);
int tvm_pool_barrier(int id, struct tvm_task_group *group);

void *tvm_workspace_allocate(int device_type, int device_id, uint64_t bytes, int type_code, int type_bits);
int tvm_workspace_release(int device_type, int device_id, void *memory);
