#include "harness/benchmark-c/engine.h"
#include "harness/worker/parts.h"

#include <dlfcn.h>
#include <math.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

static const struct worker_job *job;
static const struct caller *caller;
static char *pages;
static void **bound;  /* a call for each copy of the inout buffers */
static bool in_place; /* there are such buffers */
static atomic_bool is_in_call;

bool timing_is_in_call(void) {
    return atomic_load_explicit(&is_in_call, memory_order_relaxed);
}

/* Whole nanoseconds: a double of the machine's uptime would round a short call. */
static int64_t read_clock(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static int64_t now(void) {
    return read_clock(CLOCK_MONOTONIC);
}

static void *bind_copy(struct arena *arena, size_t copy) {
    void **values = arena_alloc(arena, job->arg_count, sizeof *values);
    for (size_t i = 0; i < job->arg_count; i++) {
        const struct job_arg *arg = &job->args[i];
        values[i] = arg->role == ROLE_SCALAR ? (void *)&arg->scalar : pages + arg->offset + copy * arg->stride;
    }
    return caller->bind ? caller->bind(arena, job, values) : values;
}

bool timing_open(struct arena *arena, void **library, const struct worker_job *opened, char *mapped,
                 struct error *err) {
    job = opened;
    caller = caller_find(job_get(job, "caller", 0));
    pages = mapped;
    if (!caller->open(arena, library, job, err)) return false;
    counting_settle_heap();
    bound = arena_alloc(arena, job->copies, sizeof *bound);
    for (size_t i = 0; i < job->copies; i++) bound[i] = bind_copy(arena, i);
    for (size_t i = 0; i < job->arg_count; i++) in_place |= job->args[i].role == ROLE_INOUT;
    return true;
}

static void reset_buffers(size_t copies) {
    for (size_t i = 0; i < job->arg_count; i++) {
        const struct job_arg *arg = &job->args[i];
        for (size_t copy = 0; arg->role == ROLE_INOUT && copy < copies; copy++)
            memcpy(pages + arg->offset + copy * arg->stride, pages + arg->pristine, arg->bytes);
    }
    for (size_t i = 0; job->cold && i < job->arg_count; i++)
        if (job->args[i].role != ROLE_SCALAR) flush_from_caches(pages + job->args[i].offset, job->args[i].bytes);
}

bool timing_change_state(const struct request *request, struct reply *reply, struct error *err) {
    bool sets_up = request->operation == OP_SET_UP, exists = false;
    if (sets_up) reset_buffers(1);
    int64_t start = now();
    bool ok = !sets_up || caller->set_up(bound[0], &exists, err);
    if (!sets_up) caller->tear_down();
    reply->run.wall = (double)(now() - start) * 1e-9;
    reply->count = exists;
    return ok;
}

static struct rusage usage_so_far(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return usage;
}

struct batch {
    double *counts;  /* if not NULL, the counters are added to it */
    clockid_t clock; /* of the CPU time that stands for the kernel's own; 0 if that is not wanted */
    double seconds;
    size_t sections;
    /* As the first section began. */
    int64_t cpu_time;
    long sleeps;
};

/* Makes `each` calls on each of the first `copies` copies, between two readings of the clock. */
static bool time_section(struct batch *batch, size_t copies, uint64_t each, struct error *err) {
    for (size_t copy = 0; caller->put && copy < copies; copy++)
        if (!caller->put(bound[copy], err)) return false;
    if (batch->counts && !counters_add(batch->counts, -1, err)) return false;
    if (batch->clock && !batch->sections++) {
        batch->sleeps = usage_so_far().ru_nvcsw;
        batch->cpu_time = read_clock(batch->clock);
    }
    atomic_store_explicit(&is_in_call, true, memory_order_relaxed);
    int64_t start = now();
    for (size_t copy = 0; copy < copies; copy++)
        if (!caller->run(bound[copy], each, err)) return false;
    batch->seconds += (double)(now() - start) * 1e-9;
    atomic_store_explicit(&is_in_call, false, memory_order_relaxed);
    return !batch->counts || counters_add(batch->counts, 1, err);
}

static bool time_batch(struct batch *batch, uint64_t calls, struct error *err) {
    if (!in_place && !job->cold) return time_section(batch, 1, calls, err);
    for (size_t copies = 0; calls; calls -= copies) {
        copies = calls < job->copies ? calls : job->copies;
        reset_buffers(copies);
        if (!time_section(batch, copies, 1, err)) return false;
    }
    return true;
}

/* Here and not with the outputs: an error code tells more than the outputs that were not written because of it. */
static bool check_literal(struct error *err) {
    const struct job_arg *arg = job->arg_count ? &job->args[job->arg_count - 1] : NULL;
    if (!arg || !arg->has_literal) return true;
    const struct dtype *type = dtype_find(arg->type);
    union {
        uint64_t bytes;
        double f64;
        float f32;
    } literal = {arg->scalar};
    long double got = dtype_load(type, pages + arg->offset, 0), wanted = dtype_load(type, &literal, 0);
    int digits = dtype_is_integer(type) ? 20 : 2 * (int)type->size + 1;
    return fabsl(got - wanted) <= type->rtol * fabsl(wanted) ||
           fail(err, ERR_WRONG, "the return value is %.*Lg, expected %.*Lg", digits, got, digits, wanted);
}

static bool get_results(struct error *err) {
    return (!caller->get || caller->get(bound[0], err)) && check_literal(err);
}

/* On one CPU, all that the kernel's threads do takes its time. On several, the main thread's time is the call's, unless
 * it shares its CPU with another of them. That folder has two links, and one more for each thread. */
static clockid_t own_clock(void) {
    struct stat tasks;
    if (job->threads == 1) return CLOCK_PROCESS_CPUTIME_ID;
    return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink <= job->threads + 2 ? CLOCK_THREAD_CPUTIME_ID : 0;
}

/* If the kernel never waited of its own accord, what passed beyond its CPU time went to other programs, or to other
 * guests of the host. In slices it waits for the other worker, and slices_end() tells whether for more. */
static void account_for_time(struct run_reply *reply, size_t index, const struct batch *batch, bool in_slices) {
    double used = batch->clock ? (double)(read_clock(batch->clock) - batch->cpu_time) * 1e-9 : batch->seconds;
    bool waited = !batch->clock || (!in_slices && usage_so_far().ru_nvcsw != batch->sleeps);
    reply->seconds[index] = batch->seconds;
    reply->lost[index] = !waited && used < batch->seconds ? batch->seconds - used : 0;
    reply->waited |= waited;
}

static bool time_batches(const struct request *request, clockid_t clock, struct run_reply *reply, struct error *err) {
    if (request->warm_first && !time_batch(&(struct batch){0}, 1, err)) return false;
    for (size_t i = 0; i < request->batches; i++) {
        struct batch batch = {request->count ? reply->counts : NULL, .clock = clock};
        if (!time_batch(&batch, request->calls, err)) return false;
        account_for_time(reply, i, &batch, request->slice > 0);
    }
    return true;
}

bool timing_run(const struct request *request, struct run_reply *reply, struct error *err) {
    if (request->memory) memory_watch(request->memory == MEMORY_EXACTLY);
    clockid_t clock = request->own_time ? own_clock() : 0;
    int64_t start = now();
    long before = usage_so_far().ru_nivcsw;
    memset(reply->counts, 0, sizeof reply->counts);
    reply->waited = false;
    if (request->slice > 0) slices_begin(request);
    bool ok = time_batches(request, clock, reply, err);
    if (request->slice > 0) reply->waited |= !slices_end();
    reply->wall = (double)(now() - start) * 1e-9;
    reply->calls = request->calls;
    reply->preempted = usage_so_far().ru_nivcsw != before;
    if (request->memory) reply->peak_memory = memory_peak();
    return ok && get_results(err);
}

bool timing_count(int file, struct error *err) {
    reset_buffers(1);
    return (!caller->put || caller->put(bound[0], err)) && counting_run(caller, bound[0], pages, file, err) &&
           get_results(err);
}

bool timing_kernels(const struct request *request, struct reply *reply, struct error *err) {
    struct text text = {0};
    reset_buffers(1);
    bool ok = caller->time_kernels(bound[0], request->calls, &text, err) &&
              (text.length <= sizeof reply->text || fail(err, ERR_FAILED, "it has too many kernels"));
    if (ok) memcpy(reply->text, text.data, reply->count = text.length);
    text_free(&text);
    return ok;
}

static bool call_for_engine(void *err, uint64_t calls, double *seconds) {
    struct batch batch = {0};
    bool ok = time_batch(&batch, calls, err);
    *seconds = batch.seconds;
    return ok;
}

bool timing_run_engine(const struct request *request, struct run_reply *reply, struct error *err) {
    void *module = dlopen(job_get(job, "engine_module", 0), RTLD_NOW | RTLD_LOCAL);
    const struct gbench_loop *engine = module ? dlsym(module, "gbench_loop") : NULL;
    if (!engine) return fail(err, ERR_SYSTEM, "this build cannot load Google Benchmark: %s", dlerror());
    struct engine_task task = {call_for_engine, err, in_place || job->cold, request->min_time};
    struct engine_result result = {0};
    error_set(err, ERR_FAILED, "Google Benchmark reported no run");
    if (!engine->run(&task, &result)) return false;
    reply->calls = result.calls;
    reply->seconds[0] = result.seconds * (double)result.calls;
    return get_results(err);
}
