/* What the files of the caller for Relax's virtual machine share. */
#pragma once

#include "harness/kinds/tvm/worker/ffi.h"

/* vm_arguments.c: between the job's buffers and the VM's values. */

/* The function's arguments, as the job's "parameters" lays them out: see ../entry.h. */
bool vm_make_arguments(struct arena *arena, struct tvm_any **args, int32_t *count, const struct worker_job *job,
                       void **values, struct error *err);
/* Copies the tensors of a result, in order, to the job's outputs. */
bool vm_copy_outputs(struct tvm_any result, const struct worker_job *job, void **values, struct error *err);

/* vm_kernels.c: a VM finds a kernel in the modules that its executable imports, and keeps the address where we cannot
 * reach it. To time a kernel or to move its code, the VM has to call it through us. */

/* Holds for the VMs that are made of the executable from now on. */
bool vm_intercept_kernels(struct arena *arena, struct tvm_any executable, void *library, struct error *err);
/* Starts to count their calls and time, from zero. */
void vm_start_timing_kernels(void);
/* Appends a line for each kernel that was called since then, as OP_KERNELS replies. */
void vm_describe_kernels(struct text *out);
