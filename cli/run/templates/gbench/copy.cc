#include <benchmark/benchmark.h>

#include <cstring>
#include <vector>

static void copy_bytes(benchmark::State &state) {
    std::vector<char> from(state.range(0), 1), to(from.size());
    while (state.KeepRunning()) {
        std::memcpy(to.data(), from.data(), from.size());
        benchmark::ClobberMemory();
    }
    if (to != from) state.SkipWithError("the copy differs");
    state.SetBytesProcessed(state.iterations() * state.range(0));
}

int main(int argc, char **argv) {
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns it
    benchmark::RegisterBenchmark("copy_bytes", copy_bytes)->Arg(1024)->Arg(65536);
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
