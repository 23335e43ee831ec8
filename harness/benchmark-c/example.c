/* cc -O2 example.c -lbenchmark_c && ./a.out --benchmark_filter=sum */
#include <benchmark_c.h>

#include <stdlib.h>

enum { MOST = 4096 };

/* A short body: batches keep the library out of the loop. */
static void sum(struct benchmark_c_state *state, void *context) {
    const int *values = context;
    int64_t n = benchmark_c_arg(state, 0);
    for (int64_t left; (left = benchmark_c_next_batch(state));)
        while (left--) {
            int total = 0;
            for (int64_t i = 0; i < n; i++) total += values[i];
            benchmark_c_do_not_optimize(&total);
        }
    benchmark_c_set_bytes(state, benchmark_c_iterations(state) * n * (int64_t)sizeof *values);
}

static int ascending(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

/* A body that destroys its input: the refill is not timed. */
static void sort(struct benchmark_c_state *state, void *context) {
    int *values = context;
    while (benchmark_c_keep_running(state)) {
        benchmark_c_pause(state);
        for (int i = 0; i < MOST; i++) values[i] = i * 1237 % MOST;
        benchmark_c_resume(state);
        qsort(values, MOST, sizeof *values, ascending);
    }
    if (values[MOST - 1] != MOST - 1) benchmark_c_fail(state, "the greatest value is not last");
    benchmark_c_set_items(state, benchmark_c_iterations(state) * MOST);
}

int main(int argc, char **argv) {
    static int values[MOST];
    benchmark_c_add_range(benchmark_c_register("sum", sum, values), 64, MOST, 8);
    benchmark_c_register("sort", sort, values);
    return benchmark_c_main(argc, argv);
}
