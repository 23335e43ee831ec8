#include "harness/kinds/tvm/worker/ffi.h"

#include <dlfcn.h>

enum { FFI_STRING_OBJECT = 65, FFI_FUNCTION = 68, OBJECT_HEADER_SIZE = 24 };

struct managed_tensor {
    struct dl_tensor tensor;
    void *context;
    void (*deleter)(struct managed_tensor *);
};

struct ffi ffi;
static int (*get_global)(const struct tvm_bytes *name, const void **function);
static int (*set_global)(const struct tvm_bytes *name, const void *function, int may_override);
static int (*create_function)(void *handle, tvm_ffi_function *code, void (*deleter)(void *), const void **function);
static int (*import_tensor)(struct managed_tensor *tensor, int32_t alignment, int32_t compact, const void **object);

bool ffi_open(struct error *err) {
    ffi.call = dlsym(RTLD_DEFAULT, "TVMFFIFunctionCall");
    ffi.release = dlsym(RTLD_DEFAULT, "TVMFFIObjectDecRef");
    get_global = dlsym(RTLD_DEFAULT, "TVMFFIFunctionGetGlobal");
    set_global = dlsym(RTLD_DEFAULT, "TVMFFIFunctionSetGlobal");
    create_function = dlsym(RTLD_DEFAULT, "TVMFFIFunctionCreate");
    import_tensor = dlsym(RTLD_DEFAULT, "TVMFFITensorFromDLPack");
    if (!(ffi.call && ffi.release && get_global && set_global && create_function && import_tensor))
        return fail(err, ERR_FAILED, "entry needs the runtime of TVM 0.22 or later");
    tvm_host_share_errors();
    return true;
}

bool ffi_fail(struct error *err) {
    tvm_host_collect_error();
    return fail(err, ERR_FAILED, "TVM reported an error: %s", tvm_host_error() ? tvm_host_error() : "no message");
}

bool ffi_call(struct tvm_any *result, struct tvm_any function, const struct tvm_any *args, int32_t count,
              struct error *err) {
    *result = (struct tvm_any){0};
    return ffi.call((void *)function.value.pointer, args, count, result) == 0 || ffi_fail(err);
}

bool ffi_call_global(struct tvm_any *result, const char *name, const struct tvm_any *args, int32_t count,
                     struct error *err) {
    struct tvm_any function = {.type = FFI_FUNCTION};
    if (get_global(&(struct tvm_bytes){name, strlen(name)}, &function.value.pointer) != 0 || !function.value.pointer)
        return fail(err, ERR_FAILED, "TVM's runtime has no function %s", name);
    return ffi_call(result, function, args, count, err);
}

bool ffi_find(struct tvm_any *function, struct tvm_any module, const char *name, struct error *err) {
    struct tvm_any in_imports = {FFI_BOOL, .value.integer = true};
    return ffi_call_global(function, "ffi.ModuleGetFunction", FFI_ARGS(module, ffi_string(name), in_imports), err);
}

bool ffi_call_method(struct tvm_any *result, struct tvm_any module, const char *name, const struct tvm_any *args,
                     int32_t count, struct error *err) {
    struct tvm_any function;
    if (!ffi_find(&function, module, name, err)) return false;
    if (function.type != FFI_NONE) return ffi_call(result, function, args, count, err);
    error_set(err, ERR_FAILED, "the library has no program for Relax's VM: it lacks %s", name);
    return fail_hint(err, "entry needs what export_library writes after tvm.compile of a Relax module");
}

bool ffi_set_global(const char *name, tvm_ffi_function *code, void *handle, struct error *err) {
    const void *function = NULL;
    return (create_function(handle, code, NULL, &function) == 0 &&
            set_global(&(struct tvm_bytes){name, strlen(name)}, function, true) == 0) ||
           ffi_fail(err);
}

bool ffi_wrap_tensor(struct arena *arena, struct tvm_any *object, struct dl_tensor tensor, struct error *err) {
    struct managed_tensor *managed = arena_alloc(arena, 1, sizeof *managed);
    managed->tensor = tensor;
    *object = (struct tvm_any){.type = FFI_TENSOR_OBJECT};
    return import_tensor(managed, 0, false, &object->value.pointer) == 0 || ffi_fail(err);
}

static const void *body_of(struct tvm_any object) {
    return (const char *)object.value.pointer + OBJECT_HEADER_SIZE;
}

const struct dl_tensor *ffi_tensor_of(struct tvm_any object) {
    return body_of(object);
}

const char *ffi_text_of(struct tvm_any object) {
    return object.type == FFI_STRING_OBJECT ? ((const struct tvm_bytes *)body_of(object))->data : "";
}
