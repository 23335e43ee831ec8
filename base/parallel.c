#include "base/parallel.h"

#include "base/arena.h"
#include "base/clock.h"

#include <errno.h>
#include <pthread.h>

static const double PERIOD = 0.1;

static void await(const struct parallel *each, pthread_t thread) {
    if (!each->meanwhile) pthread_join(thread, NULL);
    while (each->meanwhile && pthread_tryjoin_np(thread, NULL) == EBUSY) {
        each->meanwhile(each->context);
        clock_sleep(PERIOD);
    }
}

void parallel_run(struct parallel each) {
    SCRATCH_ARENA(arena);
    pthread_t *threads = arena_alloc(&arena, each.count + 1, sizeof *threads);
    size_t started = 0;
    for (size_t i = 0; i < each.count; i++) {
        char *item = (char *)each.items + i * each.size;
        errno = pthread_create(&threads[started], NULL, each.work, item);
        if (errno == 0)
            started++;
        else
            error_set_errno((struct error *)(item + each.error_offset), "cannot start a thread");
    }
    for (size_t i = 0; i < started; i++) await(&each, threads[i]);
}
