#include "base/crew.h"

#include "base/arena.h"
#include "base/clock.h"

#include <errno.h>
#include <pthread.h>

static const double PERIOD = 0.1;

static void await(const struct crew *crew, pthread_t thread) {
    if (!crew->meanwhile) pthread_join(thread, NULL);
    while (crew->meanwhile && pthread_tryjoin_np(thread, NULL) == EBUSY) {
        crew->meanwhile(crew->context);
        clock_sleep(PERIOD);
    }
}

void crew_run(struct crew crew) {
    struct arena arena = {0};
    pthread_t *threads = arena_alloc(&arena, crew.count + 1, sizeof *threads);
    size_t started = 0;
    for (size_t i = 0; i < crew.count; i++) {
        char *item = (char *)crew.items + i * crew.size;
        errno = pthread_create(&threads[started], NULL, crew.work, item);
        if (errno == 0)
            started++;
        else
            error_set_errno((struct error *)(item + crew.error_offset), "cannot start a thread");
    }
    for (size_t i = 0; i < started; i++) await(&crew, threads[i]);
    arena_free(&arena);
}
