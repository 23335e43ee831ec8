#include "results/collector/parts.h"

#include <sys/queue.h>

struct waiter {
    TAILQ_ENTRY(waiter) link;
    pthread_cond_t moved;
};

struct quota {
    pthread_mutex_t lock;
    size_t left;
    TAILQ_HEAD(, waiter) queue;
};

struct quota *quota_make(struct arena *arena, size_t amount) {
    struct quota *quota = arena_alloc(arena, 1, sizeof *quota);
    *quota = (struct quota){PTHREAD_MUTEX_INITIALIZER, .left = amount};
    TAILQ_INIT(&quota->queue);
    return quota;
}

static void wake_first(struct quota *quota) {
    if (!TAILQ_EMPTY(&quota->queue)) pthread_cond_signal(&TAILQ_FIRST(&quota->queue)->moved);
}

static bool may_take(const struct quota *quota, const struct waiter *waiter, size_t amount) {
    return TAILQ_FIRST(&quota->queue) == waiter && quota->left >= amount;
}

bool quota_take(struct quota *quota, size_t amount, double wait) {
    struct waiter waiter = {.moved = PTHREAD_COND_INITIALIZER};
    struct timespec deadline = clock_timespec(clock_now() + wait);
    pthread_mutex_lock(&quota->lock);
    TAILQ_INSERT_TAIL(&quota->queue, &waiter, link);
    while (!may_take(quota, &waiter, amount) && wait > 0 &&
           pthread_cond_clockwait(&waiter.moved, &quota->lock, CLOCK_MONOTONIC, &deadline) == 0)
        continue;
    bool taken = may_take(quota, &waiter, amount);
    if (taken) quota->left -= amount;
    TAILQ_REMOVE(&quota->queue, &waiter, link);
    wake_first(quota);
    pthread_mutex_unlock(&quota->lock);
    pthread_cond_destroy(&waiter.moved);
    return taken;
}

void quota_give(struct quota *quota, size_t amount) {
    pthread_mutex_lock(&quota->lock);
    quota->left += amount;
    wake_first(quota);
    pthread_mutex_unlock(&quota->lock);
}
