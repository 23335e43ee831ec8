#include "harness/worker/parts.h"

#include <stdint.h>

#if defined(__x86_64__)
#include <cpuid.h>

enum { LINE = 64 };

/* clflush waits for each line on Intel's cores; clflushopt does not. cpuid traps in a guest, so ask only once. */
static int has_clflushopt(void) {
    static int known = -1;
    unsigned a = 0, b = 0, c = 0, d = 0;
    if (known < 0) known = __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_CLFLUSHOPT);
    return known;
}

void flush_from_caches(void *start, size_t length) {
    int overlapped = has_clflushopt();
    for (char *line = start; line < (char *)start + length; line += LINE) {
        if (overlapped)
            __asm__ volatile("clflushopt %0" : "+m"(*line));
        else
            __asm__ volatile("clflush %0" : "+m"(*line));
    }
    __asm__ volatile("mfence" ::: "memory");
}
#elif defined(__aarch64__)
void flush_from_caches(void *start, size_t length) {
    uint64_t cache_type = 0;
    __asm__("mrs %0, ctr_el0" : "=r"(cache_type));
    size_t step = (size_t)4 << ((cache_type >> 16) & 0xf);
    for (char *line = start; line < (char *)start + length; line += step)
        __asm__ volatile("dc civac, %0" : : "r"(line) : "memory");
    __asm__ volatile("dsb sy" ::: "memory");
}
#else
#error "Plumbline runs on x86-64 and AArch64"
#endif
