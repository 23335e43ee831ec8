/* Preloaded, this gives a process a PMU of two counters, on which every event counts page faults.
 * With -DLOST_AFTER=N, a hardware event gives no data after N readings, as a pinned one does that was displaced. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <sys/types.h>

enum { COUNTERS = 2, DESCRIPTORS = 1024 };

typedef long system_call(long number, ...);

static int readings[DESCRIPTORS]; /* of a hardware event, plus 1 */

static long open_event(system_call *real, struct perf_event_attr event, const long *rest) {
    static int members[DESCRIPTORS]; /* by the descriptor of the group's leader */
    int leader = (int)rest[2];
    int hardware = event.type != PERF_TYPE_SOFTWARE;
    if (hardware) {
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
    if (fd >= 0) readings[fd % DESCRIPTORS] = hardware;
    return fd;
}

#ifdef LOST_AFTER
ssize_t read(int fd, void *data, size_t size) {
    ssize_t (*real)(int, void *, size_t) = dlsym(RTLD_NEXT, "read");
    return fd >= 0 && readings[fd % DESCRIPTORS] && readings[fd % DESCRIPTORS]++ > LOST_AFTER ? 0
                                                                                              : real(fd, data, size);
}

int close(int fd) {
    int (*real)(int) = dlsym(RTLD_NEXT, "close");
    if (fd >= 0) readings[fd % DESCRIPTORS] = 0;
    return real(fd);
}
#endif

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
