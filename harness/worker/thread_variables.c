/* The variables by which threading runtimes are told how many threads to start. */
#include "harness/worker/protocol.h"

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
    for (size_t i = 0; i < ARRAY_LEN(counts); i++) strings_printf(arena, &env, "%s=%u", counts[i], threads);
    for (size_t i = 0; i < ARRAY_LEN(fixed); i++) strings_push(arena, &env, fixed[i]);
    return env;
}
