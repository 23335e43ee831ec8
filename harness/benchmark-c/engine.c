/* --engine gbench: a worker's calls as a benchmark of the C API. */
#include "harness/benchmark-c/engine.h"

#include "harness/benchmark-c/benchmark_c.h"

static void time_calls(struct benchmark_c_state *state, void *context) {
    const struct engine_task *task = context;
    for (int64_t calls; (calls = benchmark_c_next_batch(state));) {
        double seconds = 0;
        if (!task->call(task->context, (uint64_t)calls, &seconds))
            benchmark_c_fail(state, "a call failed");
        else if (task->manual_time)
            benchmark_c_add_time(state, seconds);
    }
}

static void keep_result(const struct benchmark_c_result *result, void *context) {
    *(struct engine_result *)context = (struct engine_result){result->real_time, (uint64_t)result->iterations};
}

static bool run(const struct engine_task *task, struct engine_result *result) {
    struct benchmark_c_family *family = benchmark_c_register("kernel", time_calls, (void *)task);
    benchmark_c_set_clock(family, task->manual_time ? BENCHMARK_C_CLOCK_MANUAL : BENCHMARK_C_CLOCK_REAL);
    benchmark_c_set_min_time(family, task->min_time);
    *result = (struct engine_result){0};
    return benchmark_c_run(keep_result, result) && result->calls > 0;
}

const struct gbench_loop gbench_loop = {.run = run};
