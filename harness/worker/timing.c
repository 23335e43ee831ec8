#include "harness/worker/timing.h"

#include "harness/benchmark-c/engine.h"
#include "harness/worker/counters.h"
#include "harness/worker/flush.h"

#include <dlfcn.h>
#include <sys/resource.h>
#include <time.h>

/* Whole nanoseconds: a double of the machine's uptime would round a short call. */
static int64_t read_clock(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static int64_t now(void) {
    return read_clock(CLOCK_MONOTONIC);
}

static struct call *bind_copy(struct arena *arena, const struct timing *timing, struct kernel *kernel, size_t copy) {
    const struct worker_job *job = timing->job;
    void **values = arena_alloc(arena, job->arg_count, sizeof *values);
    for (size_t i = 0; i < job->arg_count; i++) {
        const struct job_arg *arg = &job->args[i];
        values[i] = arg->role == ROLE_SCALAR ? (void *)&arg->scalar : timing->pages + arg->offset + copy * arg->stride;
    }
    return timing->caller->bind(arena, kernel, job, values);
}

bool timing_open(struct arena *arena, struct timing *timing, void **library, const struct worker_job *job, char *pages,
                 struct error *err) {
    timing->job = job;
    timing->caller = caller_find(job_get(job, "caller", 0));
    timing->pages = pages;
    struct kernel *kernel = NULL;
    if (!timing->caller->open(arena, &kernel, library, job, err)) return false;
    timing->calls = arena_alloc(arena, job->copies, sizeof(struct call *));
    for (size_t i = 0; i < job->copies; i++) timing->calls[i] = bind_copy(arena, timing, kernel, i);
    for (size_t i = 0; i < job->arg_count; i++) timing->in_place |= job->args[i].role == ROLE_INOUT;
    return true;
}

static void reset_buffers(const struct timing *timing, size_t copies) {
    const struct worker_job *job = timing->job;
    for (size_t i = 0; i < job->arg_count; i++) {
        const struct job_arg *arg = &job->args[i];
        for (size_t copy = 0; arg->role == ROLE_INOUT && copy < copies; copy++)
            memcpy(timing->pages + arg->offset + copy * arg->stride, timing->pages + arg->pristine, arg->bytes);
    }
    for (size_t i = 0; job->cold && i < job->arg_count; i++)
        if (job->args[i].role != ROLE_SCALAR)
            flush_from_caches(timing->pages + job->args[i].offset, job->args[i].bytes);
}

/* Makes `each` calls on each of the first `copies` copies, between two readings of the clock. */
static bool time_section(const struct timing *timing, size_t copies, uint64_t each, double *seconds, double *counts,
                         struct error *err) {
    for (size_t copy = 0; timing->caller->put && copy < copies; copy++)
        if (!timing->caller->put(timing->calls[copy], err)) return false;
    if (counts && !counters_add(counts, -1, err)) return false;
    int64_t start = now();
    for (size_t copy = 0; copy < copies; copy++)
        if (!timing->caller->run(timing->calls[copy], each, err)) return false;
    *seconds += (double)(now() - start) * 1e-9;
    return !counts || counters_add(counts, 1, err);
}

static bool time_batch(const struct timing *timing, uint64_t calls, double *seconds, double *counts,
                       struct error *err) {
    *seconds = 0;
    if (!timing->in_place && !timing->job->cold) return time_section(timing, 1, calls, seconds, counts, err);
    for (size_t copies = 0; calls; calls -= copies) {
        copies = calls < timing->job->copies ? calls : timing->job->copies;
        reset_buffers(timing, copies);
        if (!time_section(timing, copies, 1, seconds, counts, err)) return false;
    }
    return true;
}

static bool get_results(const struct timing *timing, struct error *err) {
    return !timing->caller->get || timing->caller->get(timing->calls[0], err);
}

static struct rusage usage_so_far(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return usage;
}

/* If the kernel never waited of its own accord, what passed beyond its CPU time went to other programs. */
static bool time_own_batch(const struct timing *timing, uint64_t calls, double *seconds, double *lost,
                           struct error *err) {
    struct rusage before = usage_so_far();
    int64_t start = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    if (!time_batch(timing, calls, seconds, NULL, err)) return false;
    double used = (double)(read_clock(CLOCK_PROCESS_CPUTIME_ID) - start) * 1e-9;
    struct rusage after = usage_so_far();
    *lost = after.ru_nvcsw == before.ru_nvcsw && after.ru_nivcsw != before.ru_nivcsw && used < *seconds
                ? *seconds - used
                : 0;
    return true;
}

bool timing_run(const struct timing *timing, const struct request *request, struct run_reply *reply,
                struct error *err) {
    int64_t start = now();
    double untimed = 0;
    long before = usage_so_far().ru_nivcsw;
    memset(reply->counts, 0, sizeof reply->counts);
    if (request->warm_first && !time_batch(timing, 1, &untimed, NULL, err)) return false;
    memset(reply->lost, 0, sizeof reply->lost);
    for (size_t i = 0; i < request->batches; i++) {
        double *seconds = &reply->seconds[i];
        if (!(request->own_time
                  ? time_own_batch(timing, request->calls, seconds, &reply->lost[i], err)
                  : time_batch(timing, request->calls, seconds, request->count ? reply->counts : NULL, err)))
            return false;
    }
    reply->wall = (double)(now() - start) * 1e-9;
    reply->calls = request->calls;
    reply->preempted = usage_so_far().ru_nivcsw != before;
    return get_results(timing, err);
}

struct engine_context {
    const struct timing *timing;
    struct error *err;
};

static bool call_for_engine(void *context, uint64_t calls, double *seconds) {
    const struct engine_context *ours = context;
    return time_batch(ours->timing, calls, seconds, NULL, ours->err);
}

bool timing_run_engine(const struct timing *timing, const struct request *request, struct run_reply *reply,
                       struct error *err) {
    void *module = dlopen(job_get(timing->job, "engine_module", 0), RTLD_NOW | RTLD_LOCAL);
    const struct gbench_loop *engine = module ? dlsym(module, "gbench_loop") : NULL;
    if (!engine) return fail(err, ERR_SYSTEM, "this build cannot load Google Benchmark: %s", dlerror());
    struct engine_task task = {call_for_engine, &(struct engine_context){timing, err},
                               timing->in_place || timing->job->cold, request->min_time};
    struct engine_result result = {0};
    error_set(err, ERR_FAILED, "Google Benchmark reported no run");
    if (!engine->run(&task, &result)) return false;
    reply->calls = result.calls;
    reply->seconds[0] = result.seconds * (double)result.calls;
    return get_results(timing, err);
}
