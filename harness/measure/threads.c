#include "base/file.h"
#include "harness/measure/parts.h"

#include <errno.h>
#include <hwloc/linux.h>
#include <stdlib.h>

/* The main thread first. */
static size_t list_threads(struct arena *arena, pid_t **ids, pid_t pid) {
    struct strings names = {0};
    size_t count = 0;
    *ids = NULL;
    *ARENA_PUSH(arena, *ids, count) = pid;
    folder_list(arena, &names, arena_printf(arena, "/proc/%d/task", (int)pid), ERROR_IGNORED);
    for (size_t i = 0; i < names.count; i++) {
        pid_t id = (pid_t)strtol(names.items[i], NULL, 10);
        if (id != pid) *ARENA_PUSH(arena, *ids, count) = id;
    }
    return count;
}

bool threads_pin(const struct topology *topology, const struct placement *placement, pid_t pid, struct error *err) {
    SCRATCH_ARENA(arena);
    pid_t *ids = NULL;
    size_t count = list_threads(&arena, &ids, pid);
    hwloc_bitmap_t own = bitmap_new(&arena);
    int cpu = -1;
    for (size_t i = 0; i < count; i++) {
        hwloc_bitmap_copy(own, placement->cpus);
        if (count == placement->threads)
            hwloc_bitmap_only(own, (unsigned)(cpu = hwloc_bitmap_next(placement->cpus, cpu)));
        /* A thread may have ended since it was listed. */
        if (hwloc_set_proc_cpubind(topology->hwloc, ids[i], own, HWLOC_CPUBIND_THREAD) != 0 && errno != ESRCH)
            return fail_errno(err, "cannot bind the kernel to CPUs %s", bitmap_text(&arena, own));
    }
    return true;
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
