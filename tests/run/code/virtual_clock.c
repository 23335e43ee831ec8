/* Preloaded, this gives a process a clock that only usleep() moves, so a kernel takes exactly as long as it says. */
#include <time.h>

static long long nanoseconds;

int usleep(unsigned microseconds) {
    nanoseconds += 1000LL * microseconds;
    return 0;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
int clock_gettime(clockid_t clock, struct timespec *time) {
    (void)clock;
    *time = (struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000};
    return 0;
}
