#include "base/clock.h"
#include "harness/kinds/tvm/worker/vm.h"

#include <dlfcn.h>

struct kernel {
    const char *name;
    void *code;
    void *handle;
    size_t calls;
    double seconds;
};

static struct kernel *kernels;
static size_t kernel_count;
static bool is_timing;

static int call_kernel(void *self, const struct tvm_any *args, int32_t count, struct tvm_any *result) {
    struct kernel *kernel = self;
    tvm_ffi_function *code = kernel->code;
    if (!is_timing) return code(kernel->handle, args, count, result);
    double start = clock_now();
    int status = code(kernel->handle, args, count, result);
    kernel->seconds += clock_now() - start;
    kernel->calls++;
    return status;
}

/* The VM's own functions are global ones, and stay as they are. */
static bool intercept(struct arena *arena, const char *name, struct tvm_any executable, void *library,
                      struct error *err) {
    struct tvm_any function;
    if (!ffi_find(&function, executable, name, err)) return false;
    if (function.type == FFI_NONE) return true;
    struct kernel *kernel = &kernels[kernel_count++];
    *kernel = (struct kernel){name, .code = dlsym(library, arena_printf(arena, "__tvm_ffi_%s", name))};
    if (kernel->code)
        caller_add_entry(&kernel->code);
    else
        *kernel = (struct kernel){name, ffi.call, .handle = (void *)function.value.pointer};
    return ffi_set_global(name, call_kernel, kernel, err);
}

/* The function objects that intercept() found keep the imported modules loaded. */
bool vm_intercept_kernels(struct arena *arena, struct tvm_any executable, void *library, struct error *err) {
    struct tvm_any listing, nothing;
    if (kernels) return true;
    if (!ffi_call_method(&listing, executable, "as_text", NULL, 0, err)) return false;
    struct strings lines = strings_split(arena, ffi_text_of(listing), "\n");
    kernels = arena_alloc(arena, lines.count + 1, sizeof *kernels);
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (*line != '@' || text_ends(line, ":")) continue;
        if (!text_ends(line, " packed_func;"))
            return fail(err, ERR_FAILED, "its program was compiled to machine code, not for the VM's interpreter");
        if (!intercept(arena, text_until(arena, line + 1, " "), executable, library, err)) return false;
    }
    return ffi_call_global(&nothing, "ffi.ModuleClearImports", FFI_ARGS(executable), err);
}

void vm_start_timing_kernels(void) {
    is_timing = true;
    for (struct kernel *kernel = kernels; kernel < kernels + kernel_count; kernel++) {
        kernel->calls = 0;
        kernel->seconds = 0;
    }
}

void vm_describe_kernels(struct text *out) {
    for (const struct kernel *kernel = kernels; kernel < kernels + kernel_count; kernel++)
        if (kernel->calls) text_printf(out, "%zu %.0f %s\n", kernel->calls, kernel->seconds * 1e9, kernel->name);
}
