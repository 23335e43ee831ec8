#include "harness/worker/parts.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* Linux counts resident pages for each CPU, and reads the high-water mark from a total that lags by a batch of them. */
static const double USUAL_LAG = 256 << 10, LEAST_SURE_LAG = 1 << 20, LAG_FOR_EACH_CPU = 32 << 10;

static char text[8192];
static bool is_exact;
static double held_before, launched_before;

/* Allocates nothing. */
static void load(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, sizeof text - 1);
    text[length > 0 ? length : 0] = 0;
    if (file >= 0) close(file);
}

static double bytes_after(const char *label) {
    const char *at = strstr(text, label);
    return at ? 1024 * (double)strtol(at + strlen(label), NULL, 10) : -1;
}

/* Neither the kernel's buffers nor its code are anonymous memory. */
static double held(void) {
    load(is_exact ? "/proc/self/smaps_rollup" : "/proc/self/status");
    return bytes_after(is_exact ? "\nAnonymous:" : "\nRssAnon:");
}

static bool reset_high_water_mark(void) {
    int file = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    bool ok = file >= 0 && write(file, "5", 1) == 1;
    if (file >= 0) close(file);
    return ok;
}

static double largest_child(void) {
    struct rusage children = {0};
    getrusage(RUSAGE_CHILDREN, &children);
    return 1024 * (double)children.ru_maxrss;
}

void memory_watch(bool exactly) {
    is_exact = exactly;
    launched_before = largest_child();
    if (exactly) {
        malloc_trim(0);
        mallopt(M_MMAP_MAX, 0);
        mallopt(M_TRIM_THRESHOLD, -1);
    }
    memset(text, 0, sizeof text); /* so that its pages are not taken for the call's */
    held_before = reset_high_water_mark() ? held() : -1;
}

double memory_peak(void) {
    double now = held(), launched = largest_child();
    if (held_before < 0 || now < 0) return -1;
    load("/proc/self/status");
    double returned = bytes_after("\nVmHWM:") - bytes_after("\nVmRSS:");
    double lag = is_exact ? LEAST_SURE_LAG + LAG_FOR_EACH_CPU * (double)sysconf(_SC_NPROCESSORS_ONLN) : USUAL_LAG;
    double own = now - held_before + (returned > lag ? returned : 0);
    return (own > 0 ? own : 0) + (launched > launched_before ? launched : 0);
}
