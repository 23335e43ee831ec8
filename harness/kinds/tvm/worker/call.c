/* Calls a function in a library that export_library wrote, in any of TVM's three calling conventions. */
#include "harness/kinds/tvm/worker/host.h"

#include <dlfcn.h>
#include <link.h>

static void *kernel;
static bool is_legacy;

struct call {
    int32_t count;
    struct tvm_any args[MOST_ARGS];
    union tvm_value legacy_args[MOST_ARGS];
    int legacy_types[MOST_ARGS];
    struct dl_tensor tensors[MOST_ARGS];
    int64_t strides[MOST_ARGS][MOST_DIMENSIONS];
    const struct dtype *result_type;
    void *result;
};

/* dlsym also searches what the library links, where a kernel named "exp" or "select" has a namesake. */
static void *find_own(void *library, const char *name) {
    struct link_map *own = NULL;
    void *address = dlsym(library, name), *holder = NULL;
    dlinfo(library, RTLD_DI_LINKMAP, &own);
    return dladdr1(address, &(Dl_info){0}, &holder, RTLD_DL_LINKMAP) && holder == own ? address : NULL;
}

/* Up to 0.21 a function has its plain name. Which error hook the library asks for tells 0.21 from the older ones. */
static void *find_unprefixed(void *library, const char *name) {
    is_legacy = dlsym(library, "__TVMAPISetLastError") || dlsym(library, "__tvm_module_ctx");
    bool is_tvm =
        is_legacy || dlsym(library, "__TVMFFIErrorSetRaisedFromCStr") || dlsym(library, "__tvm_ffi_library_ctx");
    return is_tvm ? find_own(library, name) : NULL;
}

static bool find_function(struct arena *arena, void *library, const char *name) {
    is_legacy = false;
    kernel = dlsym(library, arena_printf(arena, "__tvm_ffi_%s", name));
    if (!kernel) kernel = find_unprefixed(library, name);
    return kernel != NULL;
}

static bool open_kernel(struct arena *arena, void **library, const struct worker_job *job, struct error *err) {
    const char *symbol = job_get(job, "symbol", 0);
    if (!tvm_host_load(library, job, err)) return false;
    caller_add_entry(&kernel);
    if (find_function(arena, *library, symbol)) return true;
    const char *entry = dlsym(*library, "__tvm_main__"); /* up to 0.21: a string, not a function */
    bool entry_will_do = job_get(job, "symbol_is_default", 0) || text_equal(symbol, "main");
    if (entry_will_do && find_function(arena, *library, entry ? entry : "main")) return true;
    error_set(err, ERR_FAILED, "the library has no TVM function \"%s\"", symbol);
    return fail_hint(err, "symbol is the PrimFunc's global_symbol, and the library is what export_library wrote");
}

static void bind_scalar(struct call *call, size_t i, const struct dtype *type, const void *value) {
    bool integer = dtype_is_integer(type);
    long double number = dtype_load(type, value, 0);
    call->args[i].type = integer ? FFI_INT : FFI_FLOAT;
    call->legacy_types[i] = integer ? LEGACY_INT : LEGACY_FLOAT;
    dtype_store(dtype_find(integer ? "int64" : "float64"), &call->args[i].value, 0, number);
}

static void bind_tensor(struct call *call, size_t i, const struct dtype *type, const struct job_arg *arg, void *data) {
    int64_t stride = 1;
    for (size_t axis = arg->rank; axis-- > 0; stride *= arg->shape[axis])
        call->strides[i][axis] = arg->strides[0] ? arg->strides[axis] : stride;
    call->tensors[i] = (struct dl_tensor){
        .data = data,
        .device_type = DL_CPU,
        .rank = (int32_t)arg->rank,
        .type_code = (uint8_t)type->class,
        .type_bits = (uint8_t)(8 * type->size),
        .type_lanes = 1,
        .shape = arg->shape,
        .strides = is_legacy && !arg->strides[0] ? NULL : call->strides[i], /* as each version's own tensors have it */
    };
    call->args[i] = (struct tvm_any){.type = FFI_TENSOR, .value.pointer = &call->tensors[i]};
    call->legacy_types[i] = LEGACY_TENSOR;
}

static void *bind_call(struct arena *arena, const struct worker_job *job, void **values) {
    struct call *call = arena_alloc(arena, 1, sizeof *call);
    for (size_t i = 0; i < job->arg_count; i++) {
        const struct job_arg *arg = &job->args[i];
        if (arg->role == ROLE_RETURN) {
            call->result_type = dtype_find(arg->type);
            call->result = values[i];
            continue;
        }
        if (arg->role == ROLE_SCALAR)
            bind_scalar(call, i, dtype_find(arg->type), values[i]);
        else
            bind_tensor(call, i, dtype_find(arg->type), arg, values[i]);
        call->legacy_args[call->count++] = call->args[i].value;
    }
    return call;
}

static int run_ffi(const struct call *call, uint64_t times, struct tvm_any *result) {
    tvm_ffi_function *function = kernel;
    int status = 0;
    for (; times && status == 0; times--) status = function(NULL, call->args, call->count, result);
    return status;
}

static int run_legacy(const struct call *call, uint64_t times, struct tvm_any *result) {
    tvm_legacy_function *function = kernel;
    int status = 0, type = LEGACY_NONE;
    for (; times && status == 0; times--)
        status = function(call->legacy_args, call->legacy_types, call->count, &result->value, &type, NULL);
    result->type = type == LEGACY_FLOAT ? FFI_FLOAT : type == LEGACY_INT || type == LEGACY_BOOL ? FFI_INT : FFI_NONE;
    return status;
}

static bool run(void *bound, uint64_t times, struct error *err) {
    const struct call *call = bound;
    struct tvm_any result = {0};
    int status = is_legacy ? run_legacy(call, times, &result) : run_ffi(call, times, &result);
    if (status != 0) tvm_host_collect_error();
    /* TVM's own pool drops a task's status when it has one thread, but the message still arrives. */
    if (status != 0 || tvm_host_error())
        return fail(err, ERR_FAILED, "the kernel reported an error: %s",
                    tvm_host_error() ? tvm_host_error() : "no message");
    if (!call->result) return true;
    if (result.type != FFI_INT && result.type != FFI_BOOL && result.type != FFI_FLOAT)
        return fail(err, ERR_FAILED, "the suite declares a return value, but the kernel returned no number");
    dtype_store(call->result_type, call->result, 0,
                result.type == FFI_FLOAT ? (long double)result.value.real : (long double)result.value.integer);
    return true;
}

const struct caller tvm_caller = {.name = "tvm", .open = open_kernel, .bind = bind_call, .run = run};
