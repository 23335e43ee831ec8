// Kernels that pass control in unusual ways. Each runs work() for `n` rounds somewhere, and returns 1.
#include <csignal>
#include <cstring>
#include <stdexcept>
#include <sys/mman.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace {

// Two instructions a round.
int work(long rounds) {
    asm volatile("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc");
    return 1;
}

struct WorksWhenUnwound {
    long rounds;
    ~WorksWhenUnwound() {
        work(rounds);
    }
};

[[gnu::noinline]] void fail(long rounds) {
    [[maybe_unused]] WorksWhenUnwound guard{rounds};
    throw std::runtime_error("caught by the caller");
}

} // namespace

extern "C" {

int exception(long n) {
    try {
        fail(n);
    } catch (const std::runtime_error &) {
        return 1;
    }
    return 0;
}

int new_thread(long n) {
    int result = 0;
    std::thread([&] { result = work(n); }).join();
    return result;
}

int thread_pool(long n) {
    int result = 0;
#pragma omp parallel for num_threads(2) schedule(static, 1) reduction(+ : result)
    for (int i = 0; i < 2; i++) result += i ? work(n) : 0;
    return result;
}

int generated_once(long n) {
    static const unsigned char loop[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3}; // dec rdi; jnz back; ret
    static void *code =
        std::memcpy(mmap(nullptr, sizeof loop, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                    loop, sizeof loop);
    reinterpret_cast<void (*)(long)>(code)(n);
    return 1;
}

int child_process(long n) {
    if (!fork()) _exit(work(n));
    return wait(nullptr) > 0;
}

int signal_handler(long n) {
    static long rounds;
    rounds = n;
    std::signal(SIGUSR2, [](int) { work(rounds); });
    return !std::raise(SIGUSR2);
}

int differs_by_process(long n) {
    return work(n + getpid() % 4096);
}

// The first call of a process is a plain one.
int wrong_when_counted(long n) {
    static int calls;
    return work(n) + (++calls > 1);
}
}
