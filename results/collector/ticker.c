#include "results/collector/parts.h"

#include <errno.h>
#include <semaphore.h>

struct ticker {
    double (*task)(void *);
    void *context;
    pthread_t thread;
    sem_t woken;
    _Atomic bool stopping;
};

static void *tick(void *context) {
    struct ticker *ticker = context;
    while (!ticker->stopping) {
        double pause = ticker->task(ticker->context);
        struct timespec due = clock_timespec(clock_now() + pause);
        sem_clockwait(&ticker->woken, CLOCK_MONOTONIC, &due);
        while (sem_trywait(&ticker->woken) == 0) continue;
    }
    return NULL;
}

static void stop(void *context) {
    struct ticker *ticker = context;
    ticker->stopping = true;
    ticker_wake(ticker);
    pthread_join(ticker->thread, NULL);
}

bool ticker_start(struct arena *arena, struct ticker **out, double (*task)(void *), void *context, struct error *err) {
    struct ticker *ticker = *out = arena_alloc(arena, 1, sizeof *ticker);
    *ticker = (struct ticker){.task = task, .context = context};
    sem_init(&ticker->woken, 0, 0);
    errno = pthread_create(&ticker->thread, NULL, tick, ticker);
    if (errno) return fail_errno(err, "cannot start a thread");
    arena_own(arena, ticker, stop);
    return true;
}

void ticker_wake(struct ticker *ticker) {
    sem_post(&ticker->woken);
}
