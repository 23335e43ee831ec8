/* Google Benchmark from C. Link with -lbenchmark_c.
 *
 *     static void copy(struct benchmark_c_state *state, void *context) {
 *         while (benchmark_c_keep_running(state)) { ... }
 *     }
 *
 *     int main(int argc, char **argv) {
 *         benchmark_c_register("copy", copy, NULL);
 *         return benchmark_c_main(argc, argv);
 *     }
 *
 * Call everything from one thread. Strings and arrays are copied. A misuse, such as a bad range or a pause outside the
 * loop, fails that benchmark with a message. */
#ifndef BENCHMARK_C_H
#define BENCHMARK_C_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Registering */

/* A function with its settings. It is one benchmark for each list of arguments, or one with none. */
struct benchmark_c_family;
/* One call of that function. */
struct benchmark_c_state;

/* Sets up, runs one timed loop to its end, and cleans up. It is called several times, until the loop is long enough. */
typedef void benchmark_c_function(struct benchmark_c_state *state, void *context);

/* The family lasts until benchmark_c_main() or benchmark_c_run() returns. */
struct benchmark_c_family *benchmark_c_register(const char *name, benchmark_c_function *function, void *context);

/* Adds one list of arguments. All lists of a family have the same length. */
void benchmark_c_add_args(struct benchmark_c_family *family, const int64_t *args, size_t count);
/* Adds lists of one argument: `first`, the powers of `base` between, and `last`. `base` is at least 2. */
void benchmark_c_add_range(struct benchmark_c_family *family, int64_t first, int64_t last, int base);
/* Adds lists of one argument: `first`, `first + step`, and so on up to `last`. */
void benchmark_c_add_dense_range(struct benchmark_c_family *family, int64_t first, int64_t last, int step);

enum benchmark_c_clock {
    BENCHMARK_C_CLOCK_CPU = 0,   /* of the calling thread; the default */
    BENCHMARK_C_CLOCK_REAL = 1,  /* wall time, for code that waits or uses other threads */
    BENCHMARK_C_CLOCK_MANUAL = 2 /* what benchmark_c_add_time() is given; it replaces the real time */
};

/* The clock that decides when a loop is long enough, and that rates are divided by. */
void benchmark_c_set_clock(struct benchmark_c_family *family, enum benchmark_c_clock clock);
/* These three override the command line. A fixed number of iterations overrides the least time. */
void benchmark_c_set_min_time(struct benchmark_c_family *family, double seconds);
void benchmark_c_set_iterations(struct benchmark_c_family *family, int64_t iterations);
void benchmark_c_set_repetitions(struct benchmark_c_family *family, int repetitions);

/* Inside the function */

int64_t benchmark_c_arg(struct benchmark_c_state *state, size_t index);

/* The timed loop: true once for each iteration. It adds a few nanoseconds to each. */
bool benchmark_c_keep_running(struct benchmark_c_state *state);
/* The timed loop with no call in each iteration: how many to run now, or 0 at the end.
 *
 *     for (int64_t left; (left = benchmark_c_next_batch(state));)
 *         while (left--) { ... }
 */
int64_t benchmark_c_next_batch(struct benchmark_c_state *state);
/* How many iterations the loop has given out. */
int64_t benchmark_c_iterations(const struct benchmark_c_state *state);

/* Stop and restart the clocks within an iteration or a batch. Each costs a system call. */
void benchmark_c_pause(struct benchmark_c_state *state);
void benchmark_c_resume(struct benchmark_c_state *state);
/* Adds to BENCHMARK_C_CLOCK_MANUAL, for one iteration or a whole batch. */
void benchmark_c_add_time(struct benchmark_c_state *state, double seconds);

/* What is done to a counter before it is reported. They combine with |, and 0 leaves it as it is. */
enum benchmark_c_counter_flags {
    BENCHMARK_C_COUNTER_TIMES_ITERATIONS = 1,
    BENCHMARK_C_COUNTER_PER_ITERATION = 2,
    BENCHMARK_C_COUNTER_PER_SECOND = 4,
    BENCHMARK_C_COUNTER_INVERT = 8 /* last of all */
};

void benchmark_c_set_counter(struct benchmark_c_state *state, const char *name, double value, unsigned flags);
/* Totals over the whole loop, reported as rates. */
void benchmark_c_set_items(struct benchmark_c_state *state, int64_t items);
void benchmark_c_set_bytes(struct benchmark_c_state *state, int64_t bytes);

/* Reports an error in place of a time, and ends the loop. The function may return at once. The first message stays. */
void benchmark_c_fail(struct benchmark_c_state *state, const char *message);

/* Makes the compiler assume that the object, and all memory that it may share, is read and written here. */
static inline void benchmark_c_do_not_optimize(const void *object) {
    __asm__ __volatile__("" : : "r"(object) : "memory");
}

/* Running. Each of these two forgets all families afterwards; new ones may then be registered. */

/* Takes Google Benchmark's flags and prints its report. Returns an exit status: 0; 1 if a benchmark failed; 2 for an
 * unknown flag, or if no benchmark matched. Google Benchmark itself exits on --help and on a flag's bad value. */
int benchmark_c_main(int argc, char **argv);

/* One repetition. It lasts as long as the call that receives it. Fields may be added at the end. */
struct benchmark_c_result {
    const char *name;   /* with the arguments and settings, as Google Benchmark prints it */
    const char *error;  /* NULL, or why there is no time; the numbers are then 0 */
    int64_t iterations; /* in the loop that counted */
    double real_time;   /* seconds an iteration */
    double cpu_time;
};

typedef void benchmark_c_receiver(const struct benchmark_c_result *result, void *context);

/* Runs every benchmark, prints and writes nothing, and hands each repetition to `receive`. False if one failed, or if
 * there was none. */
bool benchmark_c_run(benchmark_c_receiver *receive, void *context);

#ifdef __cplusplus
}
#endif

#endif
