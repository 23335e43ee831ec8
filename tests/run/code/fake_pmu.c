/* Preloaded, this gives a process a PMU of two counters, on which every event counts page faults. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/syscall.h>

enum { COUNTERS = 2, DESCRIPTORS = 1024 };

typedef long system_call(long number, ...);

static long open_event(system_call *real, struct perf_event_attr event, const long *rest) {
    static int members[DESCRIPTORS]; /* by the descriptor of the group's leader */
    int leader = (int)rest[2];
    if (event.type != PERF_TYPE_SOFTWARE) {
        event.type = PERF_TYPE_SOFTWARE;
        event.config = PERF_COUNT_SW_PAGE_FAULTS;
    }
    if (leader >= 0 && members[leader % DESCRIPTORS] >= COUNTERS) {
        errno = EINVAL;
        return -1;
    }
    long fd = real(SYS_perf_event_open, &event, rest[0], rest[1], rest[2], rest[3]);
    if (fd >= 0 && leader < 0) members[fd % DESCRIPTORS] = 1;
    if (fd >= 0 && leader >= 0) members[leader % DESCRIPTORS]++;
    return fd;
}

long syscall(long number, ...) {
    system_call *real = dlsym(RTLD_NEXT, "syscall");
    long rest[5];
    va_list args;
    va_start(args, number);
    void *first = va_arg(args, void *);
    for (int i = 0; i < 5; i++) rest[i] = va_arg(args, long);
    va_end(args);
    if (number == SYS_perf_event_open) return open_event(real, *(struct perf_event_attr *)first, rest);
    return real(number, first, rest[0], rest[1], rest[2], rest[3], rest[4]);
}
