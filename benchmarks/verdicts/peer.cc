// The kernels as an ordinary Google Benchmark program, with the shapes and fills of their suite files.
#include <benchmark/benchmark.h>

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <random>

extern "C" {
void compute(const float *a, const float *b, float *c);
void threads(const float *a, const float *b, float *c);
void gather(const int32_t *column, const float *value, const float *x, float *y);
void stream(const float *a, const float *b, float *c);
void empty();
}

namespace {

// Aligned like bench-run's buffers. Callers keep them in statics, so that repetitions do not pay for the fill again.
template <typename T> auto random_buffer(size_t count, double limit = 1) {
    std::unique_ptr<T[], void (*)(void *)> buffer(static_cast<T *>(std::aligned_alloc(128, count * sizeof(T))), free);
    std::minstd_rand bits(count);
    for (size_t i = 0; i < count; i++) buffer[i] = static_cast<T>(static_cast<double>(bits()) * 0x1p-31 * limit);
    return buffer;
}

template <auto kernel> void time_product(benchmark::State &state) {
    static auto a = random_buffer<float>(64000), b = random_buffer<float>(4096), c = random_buffer<float>(64000);
    for ([[maybe_unused]] auto _ : state) kernel(a.get(), b.get(), c.get());
}

void time_gather(benchmark::State &state) {
    static auto column = random_buffer<int32_t>(256000, 472000);
    static auto value = random_buffer<float>(256000), x = random_buffer<float>(472000), y = random_buffer<float>(16000);
    for ([[maybe_unused]] auto _ : state) gather(column.get(), value.get(), x.get(), y.get());
}

void time_stream(benchmark::State &state) {
    static auto a = random_buffer<float>(2000000), b = random_buffer<float>(2000000), c = random_buffer<float>(2000000);
    for ([[maybe_unused]] auto _ : state) stream(a.get(), b.get(), c.get());
}

void time_empty(benchmark::State &state) {
    // Through a volatile, so that the loop calls the function itself and not the linker's stub.
    void (*volatile address)() = empty;
    void (*call)() = address;
    for ([[maybe_unused]] auto _ : state) call();
}

} // namespace

// By real time, so that a trial beside a busy neighbour takes no longer than one without.
// NOLINTBEGIN(cert-err58-cpp): this is how Google Benchmark registers.
BENCHMARK(time_product<compute>)->Name("compute")->UseRealTime();
BENCHMARK(time_product<threads>)->Name("threads")->UseRealTime();
BENCHMARK(time_gather)->Name("gather")->UseRealTime();
BENCHMARK(time_stream)->Name("stream")->UseRealTime();
BENCHMARK(time_empty)->Name("empty")->UseRealTime();
// NOLINTEND(cert-err58-cpp)

BENCHMARK_MAIN();
