#include "results/collector/pool.h"

#include "results/collector/quota.h"

#include <pthread.h>

struct pool {
    struct quota *turns;
    _Atomic size_t demand;
    pthread_mutex_t lock;
    struct store **idle;
    size_t idle_count;
};

static void close_store(void *store) {
    store_close(store);
}

bool pool_open(struct arena *arena, struct pool **out, size_t count,
               bool (*open)(struct store **, const char *, struct error *), const char *data_folder,
               struct error *err) {
    struct pool *pool = *out = arena_alloc(arena, 1, sizeof *pool);
    pool->turns = quota_make(arena, count);
    pthread_mutex_init(&pool->lock, NULL);
    for (size_t i = 0; i < count; i++) {
        struct store *store = NULL;
        if (!open(&store, data_folder, err)) return false;
        *ARENA_PUSH(arena, pool->idle, pool->idle_count) = arena_own(arena, store, close_store);
    }
    return true;
}

struct store *pool_borrow(struct pool *pool, double wait) {
    pool->demand++;
    if (!quota_take(pool->turns, 1, wait)) {
        pool->demand--;
        return NULL;
    }
    pthread_mutex_lock(&pool->lock);
    struct store *store = pool->idle[--pool->idle_count];
    pthread_mutex_unlock(&pool->lock);
    return store;
}

void pool_return(struct pool *pool, struct store *store) {
    pthread_mutex_lock(&pool->lock);
    pool->idle[pool->idle_count++] = store;
    pthread_mutex_unlock(&pool->lock);
    quota_give(pool->turns, 1);
    pool->demand--;
}

bool pool_in_demand(const struct pool *pool) {
    return pool->demand > 0;
}
