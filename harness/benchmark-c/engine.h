/* bench-gbench.so exports one of these as gbench_loop. With --engine gbench a worker loads it, and Google
 * Benchmark then chooses the number of calls and reads the clock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct engine_task {
    /* Makes that many calls, and gives the seconds that they took by the harness's clock. False if one failed. */
    bool (*call)(void *context, uint64_t calls, double *seconds);
    void *context;
    bool manual_time; /* buffers are restored or flushed between calls, so only those seconds may count */
    double min_time;  /* as --benchmark_min_time */
};

struct engine_result {
    double seconds; /* wall time a call */
    uint64_t calls; /* in the run that was reported */
};

struct gbench_loop {
    /* One repetition. False if a call failed or Google Benchmark reported no run. */
    bool (*run)(const struct engine_task *task, struct engine_result *result);
};
