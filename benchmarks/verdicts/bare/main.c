/* A bare alternating loop: one process, one copy of the code and one set of buffers, with only `work` changed between
 * calls. No harness that times whole calls can see less noise. It prints the seconds of each timed pair of calls.
 *
 * Usage: bare LIBRARY SYMBOL SECONDS HEAD_EXTRA HEAD_BLOCK ELEMENTS... */
#include "../kernels/work.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { FIRST_BUFFER = 6, MOST_BUFFERS = 3 };

static void (*kernel)(float *, float *, float *);
static float *buffers[MOST_BUFFERS];

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double time_call(void) {
    double start = now();
    kernel(buffers[0], buffers[1], buffers[2]);
    return now() - start;
}

static float *random_buffer(size_t count) {
    float *buffer = aligned_alloc(128, (count + 31) / 32 * 128);
    for (size_t i = 0; buffer && i < count; i++) buffer[i] = (float)drand48();
    return buffer;
}

int main(int argc, char **argv) {
    void *library = argc > FIRST_BUFFER && argc <= FIRST_BUFFER + MOST_BUFFERS ? dlopen(argv[1], RTLD_NOW) : NULL;
    struct work *current = library ? dlsym(library, "work") : NULL;
    if (!current || !(kernel = dlsym(library, argv[2]))) return 2;
    struct work sides[] = {*current, *current};
    sides[1].extra = (unsigned)strtoul(argv[4], NULL, 10);
    sides[1].block = (unsigned)strtoul(argv[5], NULL, 10);
    for (int i = FIRST_BUFFER; i < argc; i++) buffers[i - FIRST_BUFFER] = random_buffer(strtoul(argv[i], NULL, 10));
    time_call();
    for (double end = now() + strtod(argv[3], NULL); now() < end;) {
        double seconds[2];
        for (long turn = 0, first = lrand48() % 2; turn < 2; turn++) {
            *current = sides[turn ^ first];
            seconds[turn ^ first] = time_call();
        }
        printf("%.9f %.9f\n", seconds[0], seconds[1]);
    }
    return 0;
}
