
#include "harness/benchmark-c/engine.h"
#include "harness/worker/parts.h"

#include <dlfcn.h>
#include <sys/resource.h>
#include <time.h>

static const struct worker_job *job;
static const struct caller *caller;
static char *pages;
static void **bound;  /* a call for each copy of the inout buffers */
static bool in_place; /* there are such buffers */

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

/* Makes `each` calls on each of the first `copies` copies, between two readings of the clock. */
static bool time_section(size_t copies, uint64_t each, double *seconds, double *counts, struct error *err) {
    for (size_t copy = 0; caller->put && copy < copies; copy++)
        if (!caller->put(bound[copy], err)) return false;
    if (counts && !counters_add(counts, -1, err)) return false;
    int64_t start = now();
    for (size_t copy = 0; copy < copies; copy++)
        if (!caller->run(bound[copy], each, err)) return false;
    *seconds += (double)(now() - start) * 1e-9;
    return !counts || counters_add(counts, 1, err);
}

static bool time_batch(uint64_t calls, double *seconds, double *counts, struct error *err) {
    *seconds = 0;
    if (!in_place && !job->cold) return time_section(1, calls, seconds, counts, err);
    for (size_t copies = 0; calls; calls -= copies) {
        copies = calls < job->copies ? calls : job->copies;
        reset_buffers(copies);
        if (!time_section(copies, 1, seconds, counts, err)) return false;
    }
    return true;
}

static bool get_results(struct error *err) {
    return !caller->get || caller->get(bound[0], err);
}

static struct rusage usage_so_far(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return usage;
}

/* If the kernel never waited of its own accord, what passed beyond its CPU time went to other programs. */
static bool time_own_batch(uint64_t calls, double *seconds, double *lost, struct error *err) {
    struct rusage before = usage_so_far();
    int64_t start = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    if (!time_batch(calls, seconds, NULL, err)) return false;
    double used = (double)(read_clock(CLOCK_PROCESS_CPUTIME_ID) - start) * 1e-9;
    struct rusage after = usage_so_far();
    *lost = after.ru_nvcsw == before.ru_nvcsw && after.ru_nivcsw != before.ru_nivcsw && used < *seconds
                ? *seconds - used
                : 0;
    return true;
}

bool timing_run(const struct request *request, struct run_reply *reply, struct error *err) {
    int64_t start = now();
    double untimed = 0;
    long before = usage_so_far().ru_nivcsw;
    memset(reply->counts, 0, sizeof reply->counts);
    if (request->warm_first && !time_batch(1, &untimed, NULL, err)) return false;
    memset(reply->lost, 0, sizeof reply->lost);
    for (size_t i = 0; i < request->batches; i++) {
        double *seconds = &reply->seconds[i];
        if (!(request->own_time ? time_own_batch(request->calls, seconds, &reply->lost[i], err)
                                : time_batch(request->calls, seconds, request->count ? reply->counts : NULL, err)))
            return false;
    }
    reply->wall = (double)(now() - start) * 1e-9;
    reply->calls = request->calls;
    reply->preempted = usage_so_far().ru_nivcsw != before;
    return get_results(err);
}

static bool call_for_engine(void *err, uint64_t calls, double *seconds) {
    return time_batch(calls, seconds, NULL, err);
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
