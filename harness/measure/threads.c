#include "harness/measure/threads.h"

#include "base/file.h"

#include <errno.h>
#include <hwloc/linux.h>
#include <stdlib.h>

static const char *const counts[] = {"OMP_NUM_THREADS",  "TVM_NUM_THREADS", "OPENBLAS_NUM_THREADS",
                                     "GOTO_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS"};
static const char *const fixed[] = {"OMP_DYNAMIC=false", "OMP_PROC_BIND=false", "OMP_PLACES",
                                    "OMP_THREAD_LIMIT",  "GOMP_CPU_AFFINITY",   "KMP_AFFINITY=disabled",
                                    "MKL_DYNAMIC=false", "TVM_BIND_THREADS=0",  "OPENBLAS_MAIN_FREE=1"};

bool threads_own_variable(const char *name) {
    for (size_t i = 0; i < ARRAY_LEN(counts); i++)
        if (text_equal(counts[i], name)) return true;
    for (size_t i = 0; i < ARRAY_LEN(fixed); i++)
        if (text_starts(fixed[i], name) && strcspn(fixed[i], "=") == strlen(name)) return true;
    return false;
}

struct strings threads_environment(struct arena *arena, unsigned threads) {
    struct strings env = {0};
    for (size_t i = 0; i < ARRAY_LEN(counts); i++)
        strings_push(arena, &env, arena_printf(arena, "%s=%u", counts[i], threads));
    for (size_t i = 0; i < ARRAY_LEN(fixed); i++) strings_push(arena, &env, fixed[i]);
    return env;
}

/* The main thread first. */
static size_t list_threads(struct arena *arena, pid_t **ids, pid_t pid) {
    struct strings names = {0};
    struct error ignored;
    size_t count = 0;
    *ids = NULL;
    *ARENA_PUSH(arena, *ids, count) = pid;
    folder_list(arena, &names, arena_printf(arena, "/proc/%d/task", (int)pid), &ignored);
    for (size_t i = 0; i < names.count; i++) {
        pid_t id = (pid_t)strtol(names.items[i], NULL, 10);
        if (id != pid) *ARENA_PUSH(arena, *ids, count) = id;
    }
    return count;
}

bool threads_pin(const struct topology *topology, const struct placement *placement, pid_t pid, struct error *err) {
    struct arena arena = {0};
    pid_t *ids = NULL;
    size_t count = list_threads(&arena, &ids, pid);
    hwloc_bitmap_t own = bitmap_new(&arena);
    bool ok = true;
    int cpu = -1;
    for (size_t i = 0; ok && i < count; i++) {
        hwloc_bitmap_copy(own, placement->cpus);
        if (count == placement->threads)
            hwloc_bitmap_only(own, (unsigned)(cpu = hwloc_bitmap_next(placement->cpus, cpu)));
        /* A thread may have ended since it was listed. */
        if (hwloc_set_proc_cpubind(topology->hwloc, ids[i], own, HWLOC_CPUBIND_THREAD) != 0 && errno != ESRCH)
            ok = fail_errno(err, "cannot bind the kernel to CPUs %s", bitmap_text(&arena, own));
    }
    arena_free(&arena);
    return ok;
}

void threads_read_back(struct arena *arena, struct strings *bindings, hwloc_bitmap_t all,
                       const struct topology *topology, pid_t pid) {
    pid_t *ids = NULL;
    size_t count = list_threads(arena, &ids, pid);
    hwloc_bitmap_t own = bitmap_new(arena);
    for (size_t i = 0; i < count; i++) {
        /* This call asks Linux even when hwloc was told to describe another machine. */
        if (hwloc_linux_get_tid_cpubind(topology->hwloc, ids[i], own) != 0) continue;
        hwloc_bitmap_or(all, all, own);
        strings_push(arena, bindings, bitmap_text(arena, own));
    }
}
