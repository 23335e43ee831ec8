#include "harness/kinds/tvm/entry_layout.h"
#include "harness/kinds/tvm/worker/vm.h"

#include <stdlib.h>

struct binding {
    struct arena *arena;
    const struct worker_job *job;
    void **values;
    const char *at;             /* in the layout */
    size_t used[MOST_ARGS + 1]; /* the bytes of each buffer that hold earlier tensors */
};

static bool make_tensor(struct binding *binding, struct tvm_any *value, size_t index, struct error *err) {
    const struct job_arg *arg = &binding->job->args[index];
    const struct dtype *type = dtype_find(arg->type);
    struct dl_tensor tensor = {(char *)binding->values[index] + binding->used[index],
                               DL_CPU,
                               .rank = (int32_t)arg->rank,
                               .type_code = (uint8_t)type->class,
                               .type_bits = (uint8_t)(8 * type->size),
                               .type_lanes = 1,
                               .shape = arg->shape};
    if (*binding->at == LAYOUT_PART) {
        int64_t *shape = arena_alloc(binding->arena, MOST_DIMENSIONS, sizeof *shape);
        size_t bytes = type->size;
        tensor.shape = shape;
        tensor.rank = 0;
        for (binding->at++; *binding->at == LAYOUT_SIZE; bytes *= (size_t)shape[tensor.rank++])
            shape[tensor.rank] = strtoll(binding->at + 1, (char **)&binding->at, 10);
        binding->used[index] += layout_room(bytes);
    }
    return ffi_wrap_tensor(binding->arena, value, tensor, err);
}

static bool make_value(struct binding *binding, struct tvm_any *value, struct error *err) {
    size_t index = strtoul(binding->at, (char **)&binding->at, 10);
    const struct job_arg *arg = &binding->job->args[index];
    if (arg->role != ROLE_SCALAR) return make_tensor(binding, value, index, err);
    const struct dtype *type = dtype_find(arg->type);
    long double number = dtype_load(type, binding->values[index], 0);
    *value = dtype_is_integer(type) ? ffi_integer((int64_t)number)
                                    : (struct tvm_any){FFI_FLOAT, .value.real = (double)number};
    return true;
}

/* Up to the end of the layout or of the tuple. */
static bool make_list(struct binding *binding, struct tvm_any **items, int32_t *count, struct error *err) {
    size_t length = 0;
    *items = NULL;
    for (; *binding->at && *binding->at != LAYOUT_CLOSE; binding->at += *binding->at == LAYOUT_NEXT) {
        struct tvm_any *item = ARENA_PUSH(binding->arena, *items, length), *fields = NULL;
        int32_t field_count = 0;
        if (*binding->at == LAYOUT_NONE) {
            *item = (struct tvm_any){0};
            binding->at++;
        } else if (*binding->at == LAYOUT_OPEN) {
            binding->at++;
            if (!make_list(binding, &fields, &field_count, err) ||
                !ffi_call_global(item, "ffi.Array", fields, field_count, err))
                return false;
            binding->at++;
        } else if (!make_value(binding, item, err)) {
            return false;
        }
    }
    *count = (int32_t)length;
    return true;
}

bool vm_make_arguments(struct arena *arena, struct tvm_any **args, int32_t *count, const struct worker_job *job,
                       void **values, struct error *err) {
    const char *layout = job_get(job, LAYOUT_KEY, 0);
    return make_list(&(struct binding){arena, job, values, .at = layout ? layout : ""}, args, count, err);
}

struct outputs {
    const struct worker_job *job;
    void **values;
    size_t next;  /* of the job's arguments */
    size_t count; /* of the tensors so far */
};

static bool find_next_output(struct outputs *outputs) {
    while (outputs->next < outputs->job->arg_count && outputs->job->args[outputs->next].role != ROLE_OUT)
        outputs->next++;
    return outputs->next < outputs->job->arg_count;
}

static bool copy_tensor(struct outputs *outputs, const struct dl_tensor *tensor, struct error *err) {
    outputs->count++;
    if (!find_next_output(outputs))
        return fail(err, ERR_FAILED, "the function returns more tensors than args has outputs");
    const struct job_arg *arg = &outputs->job->args[outputs->next];
    const struct dtype *type = dtype_find(arg->type);
    bool fits = tensor->device_type == DL_CPU && tensor->type_code == type->class &&
                tensor->type_bits == 8 * type->size && (size_t)tensor->rank == arg->rank;
    for (size_t axis = 0; fits && axis < arg->rank; axis++) fits = tensor->shape[axis] == arg->shape[axis];
    if (!fits)
        return fail(err, ERR_WRONG, "returned tensor %zu has another type or shape than its output", outputs->count);
    memcpy(outputs->values[outputs->next++], (const char *)tensor->data + tensor->byte_offset, arg->bytes);
    return true;
}

static bool copy_value(struct outputs *outputs, struct tvm_any value, struct error *err) {
    struct tvm_any size, item;
    if (value.type == FFI_TENSOR_OBJECT) return copy_tensor(outputs, ffi_tensor_of(value), err);
    if (value.type != FFI_ARRAY) return true;
    if (!ffi_call_global(&size, "ffi.ArraySize", FFI_ARGS(value), err)) return false;
    for (int64_t i = 0; i < size.value.integer; i++) {
        if (!ffi_call_global(&item, "ffi.ArrayGetItem", FFI_ARGS(value, ffi_integer(i)), err) ||
            !copy_value(outputs, item, err))
            return false;
        ffi_drop(&item);
    }
    return true;
}

bool vm_copy_outputs(struct tvm_any result, const struct worker_job *job, void **values, struct error *err) {
    struct outputs outputs = {job, .values = values};
    if (!copy_value(&outputs, result, err)) return false;
    return !find_next_output(&outputs) ||
           fail(err, ERR_FAILED, "the function returns fewer tensors than args has outputs");
}
