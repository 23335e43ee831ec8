#include "harness/kinds/tvm/worker/host.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* About a millisecond: long enough to bridge the gap between calls, as TVM's own workers do. */
enum { SPINS_BEFORE_SLEEP = 50000 };

/* A number that threads wait on, alone in its cache line. */
struct signal {
    _Alignas(128) atomic_uint value;
    atomic_uint sleepers;
};

static struct {
    unsigned threads;
    atomic_uint started;
    tvm_task *task;
    void *closure;
    struct tvm_task_group group;
    atomic_int status;
    struct signal launches, finished, barrier_arrivals, barrier_rounds;
} pool = {.threads = 1};

static void relax(void) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    __asm__ volatile("isb");
#endif
}

static void wait_for_change(struct signal *signal, unsigned seen) {
    for (int spins = 0; spins < SPINS_BEFORE_SLEEP; spins++) {
        if (atomic_load_explicit(&signal->value, memory_order_acquire) != seen) return;
        relax();
    }
    atomic_fetch_add(&signal->sleepers, 1);
    while (atomic_load(&signal->value) == seen) syscall(SYS_futex, &signal->value, FUTEX_WAIT_PRIVATE, seen, NULL);
    atomic_fetch_sub(&signal->sleepers, 1);
}

static void advance(struct signal *signal) {
    atomic_fetch_add(&signal->value, 1);
    if (atomic_load(&signal->sleepers)) syscall(SYS_futex, &signal->value, FUTEX_WAKE_PRIVATE, INT_MAX);
}

static void run_share(unsigned thread) {
    for (int id = (int)thread; id < pool.group.task_count; id += (int)pool.threads)
        if (pool.task(id, &pool.group, pool.closure) != 0) atomic_store(&pool.status, -1);
}

static void *work(void *unused) {
    (void)unused;
    unsigned thread = atomic_fetch_add(&pool.started, 1) + 1;
    for (unsigned seen = 0;; seen++) {
        wait_for_change(&pool.launches, seen);
        run_share(thread);
        advance(&pool.finished);
    }
    return NULL;
}

void tvm_pool_configure(unsigned threads) {
    pool.threads = threads;
}

static bool start_threads(void) {
    static unsigned running = 1;
    for (pthread_t thread; running < pool.threads; running++)
        if (pthread_create(&thread, NULL, work, NULL) != 0) return false;
    return true;
}

int tvm_pool_launch(tvm_task *task, void *closure, int count) {
    if (!start_threads()) return -1;
    pool.task = task;
    pool.closure = closure;
    pool.group.task_count = count ? count : (int)pool.threads;
    unsigned finished = atomic_load(&pool.finished.value), goal = finished + pool.threads - 1;
    if (pool.threads > 1) advance(&pool.launches);
    run_share(0);
    while ((finished = atomic_load(&pool.finished.value)) != goal) wait_for_change(&pool.finished, finished);
    return atomic_load(&pool.status);
}

int tvm_pool_barrier(int id, struct tvm_task_group *group) {
    (void)id;
    if ((unsigned)group->task_count > pool.threads) return -1; /* tasks that share a thread can never meet */
    unsigned round = atomic_load(&pool.barrier_rounds.value);
    if (atomic_fetch_add(&pool.barrier_arrivals.value, 1) + 1 < (unsigned)group->task_count) {
        wait_for_change(&pool.barrier_rounds, round);
    } else {
        atomic_store(&pool.barrier_arrivals.value, 0);
        advance(&pool.barrier_rounds);
    }
    return 0;
}

/* Each thread keeps its released blocks, as in TVM, so that a repeated call does not fault its workspace in anew. */
struct block {
    _Alignas(128) struct block *next;
    uint64_t bytes;
};

static _Thread_local struct block *released;

void *tvm_workspace_allocate(int device_type, int device_id, uint64_t bytes, int type_code, int type_bits) {
    (void)device_id, (void)type_code, (void)type_bits;
    struct block **best = NULL, *block = NULL;
    if (device_type != DL_CPU || bytes > SIZE_MAX / 2) return NULL;
    for (struct block **link = &released; *link; link = &(*link)->next)
        if ((*link)->bytes >= bytes && (!best || (*link)->bytes < (*best)->bytes)) best = link;
    if (best) {
        block = *best;
        *best = block->next;
    } else if (posix_memalign((void **)&block, _Alignof(struct block), sizeof *block + bytes) == 0) {
        block->bytes = bytes;
    }
    return block ? block + 1 : NULL;
}

int tvm_workspace_release(int device_type, int device_id, void *memory) {
    (void)device_type, (void)device_id;
    struct block *block = (struct block *)memory - 1;
    block->next = released;
    released = block;
    return 0;
}
