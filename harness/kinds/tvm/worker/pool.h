/* Our own thread pool and workspace allocator for TVM kernels, with the signatures of TVM's. They stay the same from
 * one TVM commit to the next, and never rebind a thread. */
#pragma once

#include "harness/kinds/tvm/worker/abi.h"

/* The threads start with the first launch. The caller is one of them. */
void tvm_pool_configure(unsigned threads);
/* Runs task ids 0 to count - 1, or one for each thread if `count` is 0. Returns 0 if all did. */
int tvm_pool_launch(tvm_task *task, void *closure, int count);
int tvm_pool_barrier(int id, struct tvm_task_group *group);

void *tvm_workspace_allocate(int device_type, int device_id, uint64_t bytes, int type_code, int type_bits);
int tvm_workspace_release(int device_type, int device_id, void *memory);
