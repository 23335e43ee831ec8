/* Benchmarks that use, and misuse, each part of benchmark_c.h. With the argument "silent" they go through
 * benchmark_c_run(), twice. */
#include <benchmark_c.h>

#include <stdio.h>
#include <string.h>
#include <threads.h>

static void idle(struct benchmark_c_state *state, void *context) {
    while (benchmark_c_next_batch(state)) benchmark_c_do_not_optimize(context);
}

static void two_args(struct benchmark_c_state *state, void *context) {
    idle(state, context);
    benchmark_c_set_counter(state, "difference", (double)(benchmark_c_arg(state, 0) - benchmark_c_arg(state, 1)), 0);
}

static void one_by_one(struct benchmark_c_state *state, void *context) {
    (void)context;
    int calls = 0;
    while (benchmark_c_keep_running(state)) calls++;
    benchmark_c_set_counter(state, "calls", calls + benchmark_c_keep_running(state), 0);
}

/* Each iteration claims as many seconds as the context holds. */
static void manual(struct benchmark_c_state *state, void *context) {
    for (int64_t count; (count = benchmark_c_next_batch(state));)
        benchmark_c_add_time(state, (double)count * *(double *)context);
    benchmark_c_set_items(state, 3 * benchmark_c_iterations(state));
    benchmark_c_set_bytes(state, 5 * benchmark_c_iterations(state));
    benchmark_c_set_counter(state, "times", 16, BENCHMARK_C_COUNTER_TIMES_ITERATIONS);
    benchmark_c_set_counter(state, "each", 16, BENCHMARK_C_COUNTER_PER_ITERATION);
    benchmark_c_set_counter(state, "rate", 16, BENCHMARK_C_COUNTER_PER_SECOND);
    benchmark_c_set_counter(state, "period", 16, BENCHMARK_C_COUNTER_PER_SECOND | BENCHMARK_C_COUNTER_INVERT);
}

static double now(void) {
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Reports how long the loop took outside its pause, which bounds what the clock may show on any machine. */
static void paused(struct benchmark_c_state *state, void *context) {
    (void)context;
    double start = now(), pause = 0;
    while (benchmark_c_keep_running(state)) {
        benchmark_c_pause(state);
        pause = now();
        thrd_sleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
        pause = now() - pause;
        benchmark_c_resume(state);
    }
    benchmark_c_set_counter(state, "unpaused", now() - start - pause, 0);
}

static void misbehave(struct benchmark_c_state *state, void *context) {
    const char *how = context;
    if (!strcmp(how, "bad/early_pause")) benchmark_c_pause(state);
    if (!strcmp(how, "bad/index")) benchmark_c_arg(state, 0);
    while (benchmark_c_keep_running(state)) {
        if (!strcmp(how, "bad/fail")) benchmark_c_fail(state, "out of luck");
        if (!strcmp(how, "bad/resume")) benchmark_c_resume(state);
        if (!strcmp(how, "bad/no_resume")) benchmark_c_pause(state);
        if (!strcmp(how, "bad/time")) benchmark_c_add_time(state, -1);
        if (!strcmp(how, "bad/return")) return;
    }
}

static struct benchmark_c_family *counted(const char *name, benchmark_c_function *function, void *context, int count) {
    struct benchmark_c_family *family = benchmark_c_register(name, function, context);
    benchmark_c_set_iterations(family, count);
    return family;
}

static void register_good(void) {
    static double quarter = 0.25;
    benchmark_c_add_range(counted("good/range", idle, NULL, 1), 3, 20, 4);
    benchmark_c_add_dense_range(counted("good/dense", idle, NULL, 1), 1, 6, 2);
    benchmark_c_add_dense_range(counted("good/top", idle, NULL, 1), INT64_MAX - 1, INT64_MAX, 2);
    benchmark_c_add_args(counted("good/args", two_args, NULL, 1), (int64_t[]){9, 2}, 2);
    benchmark_c_set_repetitions(counted("good/loop", one_by_one, NULL, 7), 3);
    benchmark_c_set_clock(counted("good/paused", paused, NULL, 1), BENCHMARK_C_CLOCK_REAL);
    benchmark_c_set_clock(counted("good/manual", manual, &quarter, 8), BENCHMARK_C_CLOCK_MANUAL);
    struct benchmark_c_family *family = benchmark_c_register("good/least", manual, &quarter);
    benchmark_c_set_clock(family, BENCHMARK_C_CLOCK_REAL);
    benchmark_c_set_clock(family, BENCHMARK_C_CLOCK_MANUAL);
    benchmark_c_set_min_time(family, 100);
}

static void register_bad(void) {
    static char *const names[] = {"bad/early_pause", "bad/index", "bad/fail",  "bad/resume",
                                  "bad/no_resume",   "bad/time",  "bad/return"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) benchmark_c_register(names[i], misbehave, names[i]);
    benchmark_c_add_range(benchmark_c_register("bad/range", idle, NULL), 1, 8, 1);
    benchmark_c_add_dense_range(benchmark_c_register("bad/dense", idle, NULL), 1, 8, 0);
    benchmark_c_set_min_time(benchmark_c_register("bad/least", idle, NULL), 0);
    benchmark_c_set_iterations(benchmark_c_register("bad/iterations", idle, NULL), 0);
    benchmark_c_set_repetitions(benchmark_c_register("bad/repetitions", idle, NULL), 0);
    struct benchmark_c_family *family = benchmark_c_register("bad/lengths", idle, NULL);
    benchmark_c_add_args(family, (int64_t[]){1}, 1);
    benchmark_c_add_args(family, (int64_t[]){1, 2}, 2);
}

static void print_result(const struct benchmark_c_result *result, void *stream) {
    fprintf(stream, "%s|%lld|%g|%s\n", result->name, (long long)result->iterations, result->real_time,
            result->error ? result->error : "");
}

int main(int argc, char **argv) {
    register_good();
    if (argc == 2 && !strcmp(argv[1], "silent")) {
        printf("good: %d\n", benchmark_c_run(print_result, stdout));
        register_bad();
        printf("bad: %d\n", benchmark_c_run(print_result, stdout));
        printf("none: %d\n", benchmark_c_run(print_result, stdout));
        return 0;
    }
    register_bad();
    return benchmark_c_main(argc, argv);
}
