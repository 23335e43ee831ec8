/* The C interface of libtvm_ffi.so, from TVM 0.22, through which its runtime's objects are made and called.
 * The objects that these calls return are kept for as long as the worker lives, unless it says otherwise. */
#pragma once

#include "harness/kinds/tvm/worker/host.h"

enum { FFI_FIRST_OBJECT = 64, FFI_TENSOR_OBJECT = 70, FFI_ARRAY = 71 };

struct ffi {
    tvm_ffi_function *call; /* takes a function object as its handle */
    int (*release)(const void *object);
};

extern struct ffi ffi;

/* After tvm_host_load(). Fails if that loaded no such library. */
bool ffi_open(struct error *err);
/* After a call that did not return 0: fails with the error that it raised. */
bool ffi_fail(struct error *err);

#define FFI_ARGS(...) (const struct tvm_any[]){__VA_ARGS__}, (int32_t)ARRAY_LEN(((const struct tvm_any[]){__VA_ARGS__}))

bool ffi_call(struct tvm_any *result, struct tvm_any function, const struct tvm_any *args, int32_t count,
              struct error *err);
bool ffi_call_global(struct tvm_any *result, const char *name, const struct tvm_any *args, int32_t count,
                     struct error *err);
/* A function of the module or of those that it imports. Its type is FFI_NONE if there is none. */
bool ffi_find(struct tvm_any *function, struct tvm_any module, const char *name, struct error *err);
bool ffi_call_method(struct tvm_any *result, struct tvm_any module, const char *name, const struct tvm_any *args,
                     int32_t count, struct error *err);
/* Makes `code`, which gets `handle`, the global function of that name. */
bool ffi_set_global(const char *name, tvm_ffi_function *code, void *handle, struct error *err);
/* A tensor object on the same memory. */
bool ffi_wrap_tensor(struct arena *arena, struct tvm_any *object, struct dl_tensor tensor, struct error *err);

const struct dl_tensor *ffi_tensor_of(struct tvm_any object);
/* "" for what is no string object, as a string of under 8 bytes is not. */
const char *ffi_text_of(struct tvm_any object);

static inline struct tvm_any ffi_integer(int64_t value) {
    return (struct tvm_any){FFI_INT, .value.integer = value};
}

static inline struct tvm_any ffi_string(const char *text) {
    return (struct tvm_any){FFI_STRING, .value.pointer = text};
}

/* Gives up the reference, and leaves None. */
static inline void ffi_drop(struct tvm_any *value) {
    if (value->type >= FFI_FIRST_OBJECT) ffi.release(value->value.pointer);
    *value = (struct tvm_any){0};
}
