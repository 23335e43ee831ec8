#include "harness/measure/counter_probe.h"

#include "harness/measure/worker.h"

bool counter_probe(struct arena *arena, const char **absent, const char *event, struct error *err) {
    struct worker *worker = arena_alloc(arena, 1, sizeof *worker);
    struct worker_job job = {.version = PROTOCOL_VERSION};
    bool ok = job_add(&job, "counter", event, err) &&
              job_add(&job, "counter_module", worker_sibling(arena, "bench-counters.so"), err) &&
              worker_start(worker, &(struct program){.folder = "/"}, 1, err) && worker_open(worker, &job, -1, 1, err);
    worker_stop(worker);
    *absent = worker->reply.counters[0].state == COUNTER_COUNTING ? NULL : worker->reply.counters[0].reason;
    return ok;
}
