#include "harness/build/rebuild.h"

#include "base/parallel.h"
#include "base/supervisor.h"
#include "harness/build/pool.h"

#include <pthread.h>
#include <sched.h>

struct rebuild {
    const struct builder *builder;
    int place;
    double extra_timeout;
    int cpu;
    pthread_mutex_t *mutex;
    struct build_cost cost;
    struct error err;
};

bool rebuild_can_overlap(const struct builder *one, const struct builder *other) {
    return !text_equal(one->suite->folder, other->suite->folder) ||
           (pool_accepts(one->function) && pool_accepts(other->function));
}

/* In an empty cache beside the real one. */
static bool build_anew(struct rebuild *own, struct error *err) {
    SCRATCH_ARENA(arena);
    struct builder builder = *own->builder;
    struct function function = *builder.function;
    struct cache cache = cache_open(&arena, path_parent(&arena, builder.cache->folder), builder.cache->machine);
    struct build build = {0};
    builder.cache->epoch += !pool_accepts(&function); /* it may rewrite what it left in the suite's folder */
    cache.folder = arena_printf(&arena, "%s.rebuild-%d", cache.folder, own->place);
    cache.only_measures = true;
    function.build_timeout += own->extra_timeout;
    builder.arena = &arena;
    builder.cache = &cache;
    builder.function = &function;
    bool ok = file_remove_tree(cache.folder, err) && build_function(&builder, &build, err);
    file_remove_tree(cache.folder, ERROR_IGNORED);
    own->cost = build.cost;
    return ok && (!cost_why_absent(&own->cost) || fail(err, ERR_FAILED, "its cost could not be measured"));
}

bool rebuild_alone(struct build_cost *cost, const struct builder *builder, struct error *err) {
    struct rebuild own = {.builder = builder};
    bool ok = build_anew(&own, err);
    supervisor_end_descendants();
    *cost = own.cost;
    return ok;
}

/* As in the pool, only one thread runs at a time. The programs that it starts inherit its CPU. */
static void *work(void *item) {
    struct rebuild *own = item;
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(own->cpu, &cpus);
    if (sched_setaffinity(0, sizeof cpus, &cpus) != 0) {
        error_set(&own->err, ERR_FAILED, "cannot confine a build to CPU %d", own->cpu);
        return NULL;
    }
    pthread_mutex_lock(own->mutex);
    process_unlock_while_waiting(own->mutex);
    if (build_anew(own, &own->err)) own->err.kind = ERR_NONE;
    pthread_mutex_unlock(own->mutex);
    return NULL;
}

bool rebuild_together(struct build_cost costs[2], const struct builder *const builders[2], double extra_timeout,
                      struct error *err) {
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    struct rebuild both[2];
    for (int i = 0, cpu = sched_getcpu(); i < 2; i++) {
        if (!origin_prepare(builders[i]->origin, err)) return false;
        both[i] = (struct rebuild){builders[i], i, extra_timeout, cpu, .mutex = &mutex};
    }
    parallel_run((struct parallel){both, 2, sizeof *both, offsetof(struct rebuild, err), .work = work});
    supervisor_end_descendants();
    for (int i = 0; i < 2; i++) {
        costs[i] = both[i].cost;
        if (both[i].err.kind == ERR_NONE) continue;
        *err = both[i].err;
        return false;
    }
    return true;
}
