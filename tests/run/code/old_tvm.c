/* What TVM 0.VERSION would export for a function `rotate(a, shift, b)`, which returns its number of tasks.
 * The layouts are written out here from TVM's headers, so that a mistake in the harness's own is not shared. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>

enum { N = 64, TENSOR = 7, INT = VERSION == 20 ? 0 : 1, FLOAT = VERSION == 20 ? 2 : 3 };

struct tensor {
    float *data;
    int32_t device[2], rank;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
};

union value {
    int64_t integer;
    double real;
    struct tensor *tensor;
};

struct environment {
    void *sync;
    int32_t tasks;
};

struct closure {
    const float *a;
    float *scratch, *b;
    double shift;
    int tasks;
};

int (*__TVMBackendParallelLaunch)(int (*)(int, struct environment *, void *), void *, int);
int (*__TVMBackendParallelBarrier)(int, struct environment *);
void *(*__TVMBackendAllocWorkspace)(int, int, uint64_t, int, int);
int (*__TVMBackendFreeWorkspace)(int, int, void *);
#if VERSION == 20
void (*__TVMAPISetLastError)(const char *);
#define REFUSE(text) (__TVMAPISetLastError(text), -1)
#else
void (*__TVMFFIErrorSetRaisedFromCStr)(const char *, const char *);
#define REFUSE(text) (__TVMFFIErrorSetRaisedFromCStr("ValueError", text), -1)
#endif

/* Each task reads what another has written, and the first is late, so without the barrier the result is wrong. */
static int task(int id, struct environment *environment, void *data) {
    struct closure *work = data;
    for (volatile int delay = 0; id == 0 && delay < 100000; delay++) continue;
    for (int i = id; i < N; i += environment->tasks) work->scratch[i] = work->a[i] + (float)work->shift;
    if (__TVMBackendParallelBarrier(id, environment) != 0) return -1;
    for (int i = id; i < N; i += environment->tasks) work->b[i] = work->scratch[(i + 1) % N];
    if (id == 0) work->tasks = environment->tasks;
    return 0;
}

static int is_vector(const struct tensor *tensor) {
    return tensor->device[0] == 1 && tensor->rank == 1 && tensor->code == 2 && tensor->bits == 32 &&
           tensor->lanes == 1 && tensor->shape[0] == N && (!tensor->strides || tensor->strides[0] == 1) &&
           !tensor->byte_offset;
}

static int compute(const union value *args, const int *types, int count, union value *result, int *result_type) {
    if (count != 3 || types[0] != TENSOR || types[1] != FLOAT || types[2] != TENSOR) return REFUSE("bad types");
    if (!is_vector(args[0].tensor) || !is_vector(args[2].tensor)) return REFUSE("bad tensor");
    float *scratch = __TVMBackendAllocWorkspace(1, 0, sizeof(float[N]), 2, 32);
    if (!scratch || (uintptr_t)scratch % 64) return REFUSE("bad workspace");
    for (int i = 0; i < N; i++) scratch[i] = NAN;
    struct closure work = {args[0].tensor->data, scratch, args[2].tensor->data, args[1].real, 0};
    if (__TVMBackendParallelLaunch(task, &work, 0) != 0) return -1;
    result->integer = work.tasks;
    *result_type = INT;
    return __TVMBackendFreeWorkspace(1, 0, scratch);
}

#if VERSION == 20
int rotate(const union value *args, const int *types, int count, union value *result, int *result_type, void *handle) {
    return handle ? REFUSE("bad handle") : compute(args, types, count, result, result_type);
}
#else
struct any {
    int32_t type, zero;
    union value value;
};

#if VERSION == 22
#define rotate __tvm_ffi_rotate
int __tvm_ffi_main(void *, const struct any *, int32_t, struct any *) __attribute__((alias("__tvm_ffi_rotate")));
#endif

int rotate(void *handle, const struct any *args, int32_t count, struct any *result) {
    if (handle || count != 3) return REFUSE("bad call");
    union value values[] = {args[0].value, args[1].value, args[2].value};
    return compute(values, (int[]){args[0].type, args[1].type, args[2].type}, count, &result->value, &result->type);
}
#endif

#if VERSION < 22
const char __tvm_main__[] = "rotate";
#endif
