/* Calls a Relax function through TVM's own virtual machine, set up as relax.VirtualMachine does it. */
#include "harness/kinds/tvm/worker/vm.h"

#include "base/clock.h"

#include <math.h>

enum { POOLED_ALLOCATOR = 2 };

static struct arena *arena;
static const struct worker_job *job;
static void *library;
static struct tvm_any executable, function;

struct call {
    void **values;
    bool is_bound;
    struct error problem; /* why it is not */
    struct tvm_any *args;
    int32_t count;
    struct tvm_any result; /* of the last run, which the VM allocated */
};

static bool start_machine(struct error *err) {
    const char *name = job_get(job, "symbol", 0);
    struct tvm_any machine, nothing;
    if (!ffi_call_method(&machine, executable, "vm_load_executable", NULL, 0, err) ||
        !ffi_call_method(&nothing, machine, "vm_initialization",
                         FFI_ARGS(ffi_integer(DL_CPU), ffi_integer(0), ffi_integer(POOLED_ALLOCATOR)), err) ||
        !ffi_find(&function, machine, name, err))
        return false;
    return function.type != FFI_NONE || fail(err, ERR_FAILED, "the library has no Relax function \"%s\"", name);
}

static bool open_model(struct arena *own, void **handle, const struct worker_job *opened, struct error *err) {
    arena = own;
    job = opened;
    if (!tvm_host_load(handle, job, err) || !ffi_open(err)) return false;
    library = *handle;
    return ffi_call_global(&executable, "ffi.ModuleLoadFromFile", FFI_ARGS(ffi_string(job_get(job, "library", 0))),
                           err) &&
           (!job_get(job, "code_moves", 0) || vm_intercept_kernels(arena, executable, library, err)) &&
           start_machine(err);
}

static void *bind_call(struct arena *own, const struct worker_job *opened, void **values) {
    struct call *call = arena_alloc(own, 1, sizeof *call);
    call->values = values;
    call->is_bound = vm_make_arguments(own, &call->args, &call->count, opened, values, &call->problem);
    return call;
}

static bool put(void *bound, struct error *err) {
    const struct call *call = bound;
    if (!call->is_bound) *err = call->problem;
    return call->is_bound;
}

static bool run(void *bound, uint64_t times, struct error *err) {
    struct call *call = bound;
    int status = 0;
    for (; times && status == 0; times--) {
        ffi_drop(&call->result);
        status = ffi.call((void *)function.value.pointer, call->args, call->count, &call->result);
    }
    return (status == 0 && !tvm_host_error()) || ffi_fail(err);
}

static bool get(void *bound, struct error *err) {
    const struct call *call = bound;
    return vm_copy_outputs(call->result, job, call->values, err);
}

/* The quickest call is the one that other programs have disturbed least. */
static bool time_kernels(void *bound, uint64_t times, struct text *out, struct error *err) {
    if (!put(bound, err) || !vm_intercept_kernels(arena, executable, library, err) || !start_machine(err)) return false;
    for (double least = INFINITY; times; times--) {
        vm_start_timing_kernels();
        double start = clock_now();
        if (!run(bound, 1, err)) return false;
        double seconds = clock_now() - start;
        if (seconds >= least) continue;
        least = seconds;
        text_free(out);
        text_printf(out, "%.0f\n", seconds * 1e9);
        vm_describe_kernels(out);
    }
    return true;
}

const struct caller tvm_vm_caller = {.name = "tvm-vm",
                                     .open = open_model,
                                     .bind = bind_call,
                                     .run = run,
                                     .put = put,
                                     .get = get,
                                     .time_kernels = time_kernels};
