/* The parts of TVM's and DLPack's C interfaces that a compiled kernel relies on. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { DL_CPU = 1 };

struct dl_tensor {
    void *data;
    int32_t device_type, device_id;
    int32_t rank;
    uint8_t type_code, type_bits;
    uint16_t type_lanes;
    const int64_t *shape;
    const int64_t *strides;
    uint64_t byte_offset;
};

union tvm_value {
    int64_t integer;
    double real;
    const void *pointer;
};

/* From 0.21. */
enum { FFI_NONE = 0, FFI_INT = 1, FFI_BOOL = 2, FFI_FLOAT = 3, FFI_TENSOR = 7, FFI_STRING = 8 };
struct tvm_any {
    int32_t type;
    uint32_t zero;
    union tvm_value value;
};
typedef int tvm_ffi_function(void *handle, const struct tvm_any *args, int32_t count, struct tvm_any *result);

struct tvm_bytes {
    const char *data;
    size_t size;
};

/* From 0.22. */
struct tvm_error {
    char header[24];
    struct tvm_bytes kind, message;
};

/* Up to 0.20. */
enum { LEGACY_INT = 0, LEGACY_FLOAT = 2, LEGACY_NONE = 4, LEGACY_TENSOR = 7, LEGACY_BOOL = 15 };
typedef int tvm_legacy_function(const union tvm_value *args, const int *types, int count, union tvm_value *result,
                                int *result_type, void *handle);

struct tvm_task_group {
    void *sync;
    int32_t task_count;
};
typedef int tvm_task(int id, struct tvm_task_group *group, void *closure);

_Static_assert(sizeof(struct dl_tensor) == 48 && sizeof(struct tvm_any) == 16, "these layouts are TVM's");
