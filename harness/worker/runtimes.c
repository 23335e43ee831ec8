#include "base/file.h"
#include "harness/worker/parts.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

static const struct {
    const char *name;
    const char *set; /* NULL where only the environment sets it */
    const char *get;
} runtimes[] = {
    {"openmp", "omp_set_num_threads", "omp_get_max_threads"},
    {"openblas", "openblas_set_num_threads", "openblas_get_num_threads"},
    {"mkl", "MKL_Set_Num_Threads", "MKL_Get_Max_Threads"},
    {"tvm", NULL, "_ZN3tvm7runtime9threading10NumThreadsEv"},
};

static void *kernel_library;

static void *find(const char *symbol) {
    void *address = dlsym(kernel_library, symbol);
    return address ? address : dlsym(RTLD_DEFAULT, symbol);
}

void runtimes_set_threads(void *library, unsigned threads) {
    kernel_library = library;
    for (size_t i = 0; i < ARRAY_LEN(runtimes); i++) {
        void (*set)(int) = runtimes[i].set ? find(runtimes[i].set) : NULL;
        if (set) set((int)threads);
    }
}

static void get_schedule(struct runtime_threads *openmp) {
    static const char *const names[] = {"static", "dynamic", "guided", "auto"};
    void (*get)(unsigned *, int *) = find("omp_get_schedule");
    unsigned kind = 0;
    int chunk = 0;
    if (get) get(&kind, &chunk);
    kind &= 0xff; /* without the flag for a monotonic one */
    if (kind < 1 || kind > ARRAY_LEN(names)) return;
    snprintf(openmp->schedule, sizeof openmp->schedule, chunk > 0 ? "%s,%d" : "%s", names[kind - 1], chunk);
}

size_t runtimes_get_threads(struct runtime_threads *found) {
    size_t count = 0;
    for (size_t i = 0; i < ARRAY_LEN(runtimes); i++) {
        int (*get)(void) = find(runtimes[i].get);
        if (!get) continue;
        snprintf(found[count].name, sizeof found[count].name, "%s", runtimes[i].name);
        found[count].schedule[0] = '\0';
        if (text_equal(runtimes[i].name, "openmp")) get_schedule(&found[count]);
        found[count++].threads = get();
    }
    return count;
}

size_t runtimes_other_threads(pid_t ids[MOST_THREADS]) {
    SCRATCH_ARENA(arena);
    struct strings names = {0};
    size_t count = 0;
    folder_list(&arena, &names, "/proc/self/task", ERROR_IGNORED);
    for (size_t i = 0; i < names.count && count < MOST_THREADS; i++) {
        ids[count] = (pid_t)strtol(names.items[i], NULL, 10);
        count += ids[count] != getpid();
    }
    return count;
}
