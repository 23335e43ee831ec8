/* Calls TACO's compute(), which takes a pointer to each tensor. A sparse result is assembled once, untimed. */
#include "harness/kinds/taco/worker/tensor.h"

#include <dlfcn.h>

enum { MOST_POINTERS = 12 };

/* On x86-64 and AArch64 a function ignores further pointers, so two signatures serve for any number of tensors. */
typedef int few_tensors(void *, void *, void *, void *, void *, void *);
typedef int many_tensors(void *, void *, void *, void *, void *, void *, void *, void *, void *, void *, void *,
                         void *);

static void *compute, *assemble;

struct call {
    struct arena *arena;
    struct taco_tensor *to_compute[MOST_POINTERS], *to_assemble[MOST_POINTERS];
    struct sparse_result result; /* its tensor is NULL where the result is dense */
};

static bool is_sparse(const char *levels) {
    return levels[strspn(levels, "d")] != '\0';
}

static bool open_kernel(struct arena *arena, void **library, const struct worker_job *job, struct error *err) {
    const char *symbol = job_get(job, "symbol", 0), *other = text_replace(arena, symbol, "compute", "assemble");
    if (!caller_load_library(library, job_get(job, "library", 0), false, err)) return false;
    compute = dlsym(*library, symbol);
    assemble = text_equal(symbol, other) ? NULL : dlsym(*library, other);
    caller_add_entry(&compute);
    caller_add_entry(&assemble);
    if (!compute) {
        error_set(err, ERR_FAILED, "the kernel's code defines no function \"%s\"", symbol);
        return fail_hint(err, "if TACO was given -prefix, name it with the symbol key");
    }
    return assemble || !is_sparse(job_get(job, "levels", 0)) ||
           fail(err, ERR_FAILED, "a sparse result needs an assemble function beside %s", symbol);
}

static struct taco_tensor *new_tensor(struct arena *arena, const struct worker_job *job, size_t number, void **sizes) {
    const char *levels = job_get(job, "levels", number), *modes = job_get(job, "modes", number);
    const char *indices = job_get(job, "indices", number);
    struct taco_tensor *tensor = arena_alloc(arena, 1, sizeof *tensor);
    tensor->order = (int32_t)strlen(levels);
    tensor->dimensions = arena_alloc(arena, MOST_DIMENSIONS, sizeof(int32_t));
    tensor->modes = arena_alloc(arena, MOST_DIMENSIONS, sizeof(int32_t));
    tensor->level_kinds = arena_alloc(arena, MOST_DIMENSIONS, sizeof(int32_t));
    tensor->indices = arena_alloc(arena, MOST_DIMENSIONS, sizeof *tensor->indices);
    tensor->fill_value = arena_alloc(arena, 1, sizeof(uint64_t));
    for (int32_t i = 0; i < tensor->order; i++) {
        tensor->dimensions[i] = *(const int32_t *)sizes[indices[i] - 'a'];
        tensor->modes[i] = modes[i] - '0';
        tensor->level_kinds[i] = levels[i] != 'd';
        tensor->indices[i] = arena_alloc(arena, 2, sizeof **tensor->indices);
    }
    return tensor;
}

/* The order has a letter for each parameter. Without one, the tensors go as they appear in the expression. */
static void arrange(struct taco_tensor **parameters, struct taco_tensor *const *tensors, const char *order) {
    for (size_t i = 0; i < MOST_POINTERS && tensors[i]; i++)
        parameters[i] = tensors[order ? (size_t)(order[i] - 'a') : i];
}

static void *bind_call(struct arena *arena, const struct worker_job *job, void **values) {
    struct call *call = arena_alloc(arena, 1, sizeof *call);
    struct taco_tensor *tensors[MOST_POINTERS] = {NULL};
    size_t next = 0, first_size = 0;
    call->arena = arena;
    while (first_size < job->arg_count && job->args[first_size].role != ROLE_SCALAR) first_size++;
    for (size_t i = 0; job_get(job, "levels", i); i++, next++) {
        const char *levels = job_get(job, "levels", i);
        struct taco_tensor *tensor = tensors[i] = new_tensor(arena, job, i, values + first_size);
        for (size_t level = 0; i && levels[level]; level++) {
            if (strchr("su", levels[level])) tensor->indices[level][0] = values[next++];
            if (levels[level] != 'd') tensor->indices[level][1] = values[next++];
        }
        next += !i && is_sparse(levels);
        const struct dtype *type = dtype_find(job->args[next].type);
        tensor->element_bits = (int32_t)(8 * type->size);
        tensor->values = values[next];
        if (!i && is_sparse(levels))
            call->result = (struct sparse_result){
                tensor, levels, type, values[0], values[1], .listed_count = job->args[1].bytes / type->size};
    }
    arrange(call->to_compute, tensors, job_get(job, "compute_order", 0));
    arrange(call->to_assemble, tensors, job_get(job, "assemble_order", 0));
    return call;
}

static bool invoke(void *function, struct taco_tensor *const *t, uint64_t times, struct error *err) {
    int status = 0;
    for (; !t[6] && times && !status; times--) status = ((few_tensors *)function)(t[0], t[1], t[2], t[3], t[4], t[5]);
    for (; times && !status; times--)
        status = ((many_tensors *)function)(t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7], t[8], t[9], t[10], t[11]);
    return !status || fail(err, ERR_FAILED, "the kernel returned %d", status);
}

static bool run(void *call, uint64_t times, struct error *err) {
    return invoke(compute, ((struct call *)call)->to_compute, times, err);
}

static bool put(void *bound, struct error *err) {
    struct call *call = bound;
    if (!call->result.tensor) return true;
    if (!call->result.places) {
        if (!invoke(assemble, call->to_assemble, 1, err)) return false;
        sparse_result_open(call->arena, &call->result);
    }
    sparse_result_put(&call->result);
    return true;
}

static bool get(void *bound, struct error *err) {
    struct call *call = bound;
    return !call->result.tensor || sparse_result_get(&call->result, err);
}

const struct caller taco_caller = {
    .name = "taco", .open = open_kernel, .bind = bind_call, .run = run, .put = put, .get = get};
