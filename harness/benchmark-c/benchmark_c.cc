// The adapter. Google Benchmark answers a misuse with an abort in a debug build and with nonsense in a release build,
// so misuses are caught here and become errors of the benchmark.
#include <benchmark/benchmark.h>

#include <list>
#include <ostream>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
#include "harness/benchmark-c/benchmark_c.h"
#pragma GCC visibility pop

// Settings wait here until the run, since Google Benchmark lets none of them be changed once set.
struct benchmark_c_family {
    std::string name;
    benchmark_c_function *function = nullptr;
    void *context = nullptr;
    std::vector<std::vector<int64_t>> arg_lists;
    benchmark_c_clock clock = BENCHMARK_C_CLOCK_CPU;
    double min_time = 0;
    int64_t iterations = 0;
    int repetitions = 0;
    const char *misuse = nullptr;
    bool failed = false;
};

struct benchmark_c_state {
    benchmark::State &inner;
    benchmark_c_family &family;
    enum { BEFORE, TIMING, PAUSED, AFTER, FAILED } phase = BEFORE;
};

namespace {

std::list<benchmark_c_family> &families() {
    static std::list<benchmark_c_family> registered;
    return registered;
}

bool require(benchmark_c_family *family, bool holds, const char *misuse) {
    if (!holds && !family->misuse) family->misuse = misuse;
    return holds;
}

bool require(benchmark_c_state *state, bool holds, const char *misuse) {
    if (!holds) benchmark_c_fail(state, misuse);
    return holds;
}

bool advance(benchmark_c_state *state, benchmark::IterationCount count) {
    require(state, state->phase != state->PAUSED, "the loop went on before benchmark_c_resume");
    if (state->phase == state->AFTER || state->phase == state->FAILED) return false;
    state->phase = state->inner.KeepRunningBatch(count) ? state->TIMING : state->AFTER;
    return state->phase == state->TIMING;
}

void call(benchmark::State &inner, benchmark_c_family &family) {
    benchmark_c_state state{inner, family};
    if (require(&state, !family.misuse, family.misuse)) family.function(&state, family.context);
    require(&state, state.phase == state.AFTER, "the function returned before the end of its loop");
}

void hand_over(benchmark_c_family &family) {
    auto *inner = benchmark::RegisterBenchmark(family.name.c_str(), [&family](auto &state) { call(state, family); });
    for (const auto &args : family.arg_lists) inner->Args(args);
    if (family.clock == BENCHMARK_C_CLOCK_REAL) inner->UseRealTime();
    if (family.clock == BENCHMARK_C_CLOCK_MANUAL) inner->UseManualTime();
    if (family.iterations) inner->Iterations(family.iterations);
    if (family.min_time > 0 && !family.iterations) inner->MinTime(family.min_time);
    if (family.repetitions) inner->Repetitions(family.repetitions);
}

// Gives the exit status. With no reporter, Google Benchmark makes the one that its flags ask for.
int run_families(benchmark::BenchmarkReporter *reporter) {
    for (auto &family : families()) hand_over(family);
    int status = benchmark::RunSpecifiedBenchmarks(reporter) ? 0 : 2;
    for (const auto &family : families())
        if (family.failed) status = 1;
    benchmark::ClearRegisteredBenchmarks();
    families().clear();
    return status;
}

// Version 1.8 renamed these fields.
template <typename Run> auto error_of(const Run &run) -> decltype(run.error_message.c_str()) {
    return run.error_occurred ? run.error_message.c_str() : nullptr;
}

template <typename Run> auto error_of(const Run &run) -> decltype(run.skip_message.c_str()) {
    return run.skipped ? run.skip_message.c_str() : nullptr;
}

struct Forwarder : benchmark::BenchmarkReporter {
    benchmark_c_receiver *receive = nullptr;
    void *context = nullptr;

    bool ReportContext(const Context &) override {
        return true;
    }

    void ReportRuns(const std::vector<Run> &runs) override {
        for (const Run &run : runs) {
            if (run.run_type != Run::RT_Iteration) continue;
            std::string name = run.benchmark_name();
            benchmark_c_result result{name.c_str(), error_of(run), 0, 0, 0};
            if (!result.error) {
                result.iterations = static_cast<int64_t>(run.iterations);
                result.real_time = run.real_accumulated_time / static_cast<double>(run.iterations);
                result.cpu_time = run.cpu_accumulated_time / static_cast<double>(run.iterations);
            }
            receive(&result, context);
        }
    }
};

// Google Benchmark also takes each flag from the environment, where it could hide runs, print, or write a file.
void reset_flags() {
    const char *flags[] = {"benchmark_c",
                           "--benchmark_filter=.",
                           "--benchmark_list_tests=false",
                           "--benchmark_repetitions=1",
                           "--benchmark_report_aggregates_only=false",
                           "--benchmark_display_aggregates_only=false",
                           "--benchmark_format=console",
                           "--benchmark_out=",
                           "--benchmark_out_format=json",
                           "--benchmark_perf_counters=",
                           "--v=0",
                           nullptr};
    int count = static_cast<int>(std::size(flags)) - 1;
    benchmark::Initialize(&count, const_cast<char **>(flags));
}

} // namespace

benchmark_c_family *benchmark_c_register(const char *name, benchmark_c_function *function, void *context) {
    benchmark_c_family &family = families().emplace_back();
    family.name = name;
    family.function = function;
    family.context = context;
    return &family;
}

void benchmark_c_add_args(benchmark_c_family *family, const int64_t *args, size_t count) {
    bool same_length = family->arg_lists.empty() || family->arg_lists[0].size() == count;
    if (require(family, same_length, "the lists of arguments differ in length"))
        family->arg_lists.emplace_back(args, args + count);
}

void benchmark_c_add_range(benchmark_c_family *family, int64_t first, int64_t last, int base) {
    if (!require(family, first <= last && base >= 2, "a range needs first <= last and base >= 2")) return;
    for (int64_t arg : benchmark::CreateRange(first, last, base)) benchmark_c_add_args(family, &arg, 1);
}

void benchmark_c_add_dense_range(benchmark_c_family *family, int64_t first, int64_t last, int step) {
    if (!require(family, first <= last && step >= 1, "a dense range needs first <= last and step >= 1")) return;
    for (int64_t arg = first; arg <= last;) {
        benchmark_c_add_args(family, &arg, 1);
        if (__builtin_add_overflow(arg, step, &arg)) return;
    }
}

void benchmark_c_set_clock(benchmark_c_family *family, benchmark_c_clock clock) {
    family->clock = clock;
}

void benchmark_c_set_min_time(benchmark_c_family *family, double seconds) {
    if (require(family, seconds > 0, "the least time must be above 0")) family->min_time = seconds;
}

void benchmark_c_set_iterations(benchmark_c_family *family, int64_t iterations) {
    if (require(family, iterations > 0, "the number of iterations must be above 0")) family->iterations = iterations;
}

void benchmark_c_set_repetitions(benchmark_c_family *family, int repetitions) {
    if (require(family, repetitions > 0, "the number of repetitions must be above 0"))
        family->repetitions = repetitions;
}

int64_t benchmark_c_arg(benchmark_c_state *state, size_t index) {
    const auto &lists = state->family.arg_lists;
    bool exists = !lists.empty() && index < lists[0].size();
    return require(state, exists, "there is no argument at that index") ? state->inner.range(index) : 0;
}

bool benchmark_c_keep_running(benchmark_c_state *state) {
    return advance(state, 1);
}

int64_t benchmark_c_next_batch(benchmark_c_state *state) {
    return advance(state, state->inner.max_iterations) ? static_cast<int64_t>(state->inner.max_iterations) : 0;
}

int64_t benchmark_c_iterations(const benchmark_c_state *state) {
    return static_cast<int64_t>(state->inner.iterations());
}

void benchmark_c_pause(benchmark_c_state *state) {
    if (!require(state, state->phase == state->TIMING, "benchmark_c_pause while the clocks were stopped")) return;
    state->inner.PauseTiming();
    state->phase = state->PAUSED;
}

void benchmark_c_resume(benchmark_c_state *state) {
    if (!require(state, state->phase == state->PAUSED, "benchmark_c_resume without benchmark_c_pause")) return;
    state->phase = state->TIMING;
    state->inner.ResumeTiming();
}

void benchmark_c_add_time(benchmark_c_state *state, double seconds) {
    if (require(state, seconds >= 0, "a manual time must be 0 or more")) state->inner.SetIterationTime(seconds);
}

void benchmark_c_set_counter(benchmark_c_state *state, const char *name, double value, unsigned flags) {
    using benchmark::Counter;
    Counter counter(value);
    if (flags & BENCHMARK_C_COUNTER_TIMES_ITERATIONS) counter.flags = counter.flags | Counter::kIsIterationInvariant;
    if (flags & BENCHMARK_C_COUNTER_PER_ITERATION) counter.flags = counter.flags | Counter::kAvgIterations;
    if (flags & BENCHMARK_C_COUNTER_PER_SECOND) counter.flags = counter.flags | Counter::kIsRate;
    if (flags & BENCHMARK_C_COUNTER_INVERT) counter.flags = counter.flags | Counter::kInvert;
    state->inner.counters[name] = counter;
}

void benchmark_c_set_items(benchmark_c_state *state, int64_t items) {
    state->inner.SetItemsProcessed(items);
}

void benchmark_c_set_bytes(benchmark_c_state *state, int64_t bytes) {
    state->inner.SetBytesProcessed(bytes);
}

void benchmark_c_fail(benchmark_c_state *state, const char *message) {
    state->inner.SkipWithError(message);
    state->phase = state->FAILED;
    state->family.failed = true;
}

int benchmark_c_main(int argc, char **argv) {
    benchmark::Initialize(&argc, argv);
    if (!benchmark::ReportUnrecognizedArguments(argc, argv)) return run_families(nullptr);
    families().clear();
    return 2;
}

bool benchmark_c_run(benchmark_c_receiver *receive, void *context) {
    std::ostream nowhere(nullptr);
    Forwarder forwarder;
    forwarder.receive = receive;
    forwarder.context = context;
    forwarder.SetErrorStream(&nowhere);
    reset_flags();
    return run_families(&forwarder) == 0;
}
