#include "results/collector/parts.h"

struct pool {
    struct quota *turns;
    _Atomic size_t demand;
    pthread_mutex_t lock;
    struct store **idle;
    size_t idle_count;
};

bool pool_open(struct arena *arena, struct pool **out, size_t count, const char *data_folder, enum store_mode mode,
               struct error *err) {
    struct pool *pool = *out = arena_alloc(arena, 1, sizeof *pool);
    *pool = (struct pool){quota_make(arena, count), .lock = PTHREAD_MUTEX_INITIALIZER};
    while (pool->idle_count < count)
        if (!store_open(arena, ARENA_PUSH(arena, pool->idle, pool->idle_count), data_folder, mode, err)) return false;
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
