#include "results/collector/parts.h"

#include <math.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <sys/socket.h>

enum { NEARLY_FULL = MOST_CONNECTIONS * 3 / 4 };
static const double LEAST_BYTES_PER_SECOND = 32e3, WAIT_WHEN_NEARLY_FULL = 1, TICK = 0.25;

struct watched {
    LIST_ENTRY(watched) link;
    struct watch *watch;
    int socket;
    enum phase phase;
    double since, deadline;
};

struct watch {
    pthread_mutex_t lock;
    double timeout;
    LIST_HEAD(, watched) all;
    size_t count;
};

static bool is_late(const struct watched *watched, double now) {
    if (watched->phase == PHASE_WORKING) return false;
    bool may_evict = watched->phase == PHASE_WAITING && watched->watch->count > NEARLY_FULL;
    return now > watched->deadline || (may_evict && now > watched->since + WAIT_WHEN_NEARLY_FULL);
}

/* The connection's own thread then sees the end of the stream, and cleans up. */
static double cut_late(void *context) {
    struct watch *watch = context;
    pthread_mutex_lock(&watch->lock);
    double now = clock_now();
    for (const struct watched *each = LIST_FIRST(&watch->all); each; each = LIST_NEXT(each, link))
        if (is_late(each, now)) shutdown(each->socket, SHUT_RDWR);
    pthread_mutex_unlock(&watch->lock);
    return TICK;
}

bool watch_start(struct arena *arena, struct watch **out, double timeout, struct error *err) {
    struct ticker *ticker = NULL;
    *out = arena_alloc(arena, 1, sizeof **out);
    **out = (struct watch){PTHREAD_MUTEX_INITIALIZER, .timeout = timeout};
    return ticker_start(arena, &ticker, cut_late, *out, err);
}

struct watched *watch_add(struct watch *watch, int socket) {
    struct watched *watched = checked(malloc(sizeof *watched));
    *watched = (struct watched){.watch = watch, .socket = socket};
    watch_enter(watched, PHASE_WAITING, 0);
    pthread_mutex_lock(&watch->lock);
    LIST_INSERT_HEAD(&watch->all, watched, link);
    watch->count++;
    pthread_mutex_unlock(&watch->lock);
    return watched;
}

void watch_remove(struct watched *watched) {
    pthread_mutex_lock(&watched->watch->lock);
    LIST_REMOVE(watched, link);
    watched->watch->count--;
    pthread_mutex_unlock(&watched->watch->lock);
    free(watched);
}

void watch_enter(struct watched *watched, enum phase phase, size_t bytes) {
    pthread_mutex_lock(&watched->watch->lock);
    watched->phase = phase;
    watched->since = clock_now();
    watched->deadline = watched->since + watched->watch->timeout + (double)bytes / LEAST_BYTES_PER_SECOND;
    pthread_mutex_unlock(&watched->watch->lock);
}

/* A fast start earns no more than the timeout, so it cannot pay for a long stall. */
void watch_received(struct watched *watched, size_t bytes) {
    pthread_mutex_lock(&watched->watch->lock);
    watched->deadline =
        fmin(watched->deadline + (double)bytes / LEAST_BYTES_PER_SECOND, clock_now() + watched->watch->timeout);
    pthread_mutex_unlock(&watched->watch->lock);
}

bool watch_is_busy(struct watch *watch) {
    bool busy = false;
    pthread_mutex_lock(&watch->lock);
    for (const struct watched *each = LIST_FIRST(&watch->all); each; each = LIST_NEXT(each, link))
        busy |= each->phase != PHASE_WAITING;
    pthread_mutex_unlock(&watch->lock);
    return busy;
}
