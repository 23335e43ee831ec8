#include "harness/build/pool.h"

#include "base/interrupt.h"
#include "base/parallel.h"
#include "base/supervisor.h"
#include "harness/build/watch.h"

#include <pthread.h>

struct pool_task {
    const struct builder *builder;
    bool is_taken;
    const char *awaited; /* the key of a step that another thread was making, or NULL */
};

struct pool_thread {
    struct build_pool *pool;
    struct pool_task *task;
    const char *key; /* of the claimed step, or NULL */
    bool is_making, has_overlapped, is_undone;
    struct error err;
};

struct build_pool {
    struct arena arena;
    struct pool_plan plan;
    pthread_mutex_t mutex;
    pthread_cond_t step_ended;
    struct pool_task *tasks;
    struct pool_thread *threads;
    size_t thread_count, done, waiting;
    struct map undone; /* keys */
    struct watch watch;
    const char *changed;
};

static _Thread_local struct pool_thread *self;

bool pool_accepts(const struct function *function) {
    if (!function->generate.count) return true;
    if (function->library && !strpbrk(function->library, MARK_OUT)) return false;
    return template_mentions(function->generate, MARK_OUT) || template_mentions(function->env, MARK_OUT);
}

static bool is_ending(const struct build_pool *pool) {
    return pool->changed || interrupt_signal() || supervisor_was_killed();
}

static bool is_claimed(const struct build_pool *pool, const char *key) {
    for (size_t i = 0; key && i < pool->thread_count; i++)
        if (pool->threads[i].key && text_equal(pool->threads[i].key, key)) return true;
    return false;
}

bool pool_claim(struct build_pool *pool, const char *key, struct error *err) {
    bool is_busy = is_claimed(pool, key);
    if (is_busy) self->task->awaited = arena_strdup(&pool->arena, key);
    if (is_busy || is_ending(pool) || map_get(&pool->undone, key)) return fail(err, ERR_SKIPPED, "it is built later");
    self->key = arena_strdup(&pool->arena, key);
    self->has_overlapped = self->is_undone = false;
    pool->plan.notify(pool->plan.context, pool->done);
    return true;
}

static const char *find_shared_file(struct build_pool *pool, const struct builder *builder, struct timespec since) {
    const char *repo = builder->origin->repo, *folder = builder->suite->folder;
    const char *path = watch_find_change(&pool->watch, folder, since);
    return path || text_equal(repo, folder) ? path : watch_find_change(&pool->watch, repo, since);
}

bool pool_make(struct build_pool *pool, const struct recipe *recipe, struct making *making, struct error *err) {
    const struct builder *builder = self->task->builder;
    bool generates = builder->function->generate.count > 0;
    if (generates) watch_begin(&pool->watch);
    for (struct pool_thread *other = pool->threads; other < pool->threads + pool->thread_count; other++)
        if (other->is_making) other->has_overlapped = self->has_overlapped = true;
    self->is_making = true;
    process_unlock_while_waiting(&pool->mutex);
    bool ok = recipe->make(recipe->context, making, err);
    process_unlock_while_waiting(NULL);
    self->is_making = false;
    making->step.in_parallel = self->has_overlapped;
    if (!self->has_overlapped) return ok;
    const char *changed = generates ? find_shared_file(pool, builder, making->start) : NULL;
    if (changed && !pool->changed) pool->changed = arena_strdup(builder->cache->arena, changed);
    self->is_undone = changed || (!ok && err->kind != ERR_SKIPPED);
    return self->is_undone ? fail(err, ERR_SKIPPED, "it is built later") : ok;
}

bool pool_release(struct build_pool *pool) {
    if (self->is_undone) map_add(&pool->arena, &pool->undone, self->key);
    self->key = NULL;
    pthread_cond_broadcast(&pool->step_ended);
    return !self->is_undone;
}

static struct pool_task *next_task(const struct build_pool *pool) {
    for (struct pool_task *task = pool->tasks; task < pool->tasks + pool->plan.count; task++)
        if (!task->is_taken && !is_claimed(pool, task->awaited)) return task;
    return NULL;
}

/* A task that meets another thread's step goes back into the queue, so that its own thread is free for other work. */
static void run_task(struct build_pool *pool, struct pool_task *task) {
    SCRATCH_ARENA(arena);
    struct builder builder = *task->builder;
    struct build build;
    builder.arena = &arena;
    pool->waiting -= task->awaited != NULL;
    *task = (struct pool_task){task->builder, .is_taken = true};
    self->task = task;
    (builder.function->undiscovered ? build_begin : build_function)(&builder, &build, &self->err);
    task->is_taken = !task->awaited;
    pool->waiting += task->awaited != NULL;
    pool->done += !task->awaited;
}

static void *work(void *thread) {
    self = thread;
    struct build_pool *pool = self->pool;
    pthread_mutex_lock(&pool->mutex);
    while (!is_ending(pool)) {
        struct pool_task *task = next_task(pool);
        if (!task && !pool->waiting) break;
        if (task)
            run_task(pool, task);
        else
            pthread_cond_wait(&pool->step_ended, &pool->mutex);
    }
    pthread_mutex_unlock(&pool->mutex);
    return NULL;
}

const char *pool_build(struct pool_plan plan) {
    if (plan.count < 2 || plan.jobs < 2) return NULL;
    struct cache *cache = plan.builders->cache;
    struct build_pool pool = {.plan = plan,
                              .mutex = PTHREAD_MUTEX_INITIALIZER,
                              .step_ended = PTHREAD_COND_INITIALIZER,
                              .thread_count = plan.jobs < plan.count ? plan.jobs : plan.count};
    pool.watch = (struct watch){&pool.arena, .except = path_parent(&pool.arena, cache->folder)};
    pool.tasks = arena_alloc(&pool.arena, plan.count, sizeof *pool.tasks);
    pool.threads = arena_alloc(&pool.arena, pool.thread_count, sizeof *pool.threads);
    for (size_t i = 0; i < plan.count; i++) pool.tasks[i].builder = &plan.builders[i];
    for (size_t i = 0; i < pool.thread_count; i++) pool.threads[i].pool = &pool;
    cache->pool = &pool;
    parallel_run((struct parallel){pool.threads, pool.thread_count, sizeof *pool.threads,
                                   offsetof(struct pool_thread, err), .work = work});
    cache->pool = NULL;
    arena_free(&pool.arena);
    return pool.changed;
}
