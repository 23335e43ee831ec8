#include "harness/measure/observe.h"

#include "harness/measure/threads.h"

#include <sys/resource.h>

static bool observe_runtimes(struct arena *arena, struct case_result *result, struct side *side, struct error *err) {
    const struct reply *reply = &side->worker.reply;
    int wanted = (int)side->placement->threads;
    if (!worker_ask(&side->worker, (struct request){.operation = OP_THREADS}, side->timeout, err)) return false;
    json_t *runtimes = json_own(arena, json_object());
    for (const struct runtime_threads *runtime = reply->runtimes; runtime < reply->runtimes + reply->count; runtime++) {
        const char *text = arena_printf(arena, "%s is set to %d thread%s, not %d", runtime->name, runtime->threads,
                                        runtime->threads == 1 ? "" : "s", wanted);
        if (runtime->threads > wanted)
            return fail(err, ERR_FAILED, "%s", text), fail_hint(err, "leave the count to the threads parameter");
        if (runtime->threads < wanted) strings_push(arena, &result->notes, text);
        if (*runtime->schedule) json_set_text(result->placement->rest, "omp_schedule", runtime->schedule);
        json_object_set_new(runtimes, runtime->name, json_integer(runtime->threads));
    }
    if (reply->count) json_object_set(result->placement->rest, "runtimes", runtimes);
    return true;
}

static void observe_threads(struct arena *arena, struct case_result *result, const struct side *side) {
    const struct placement *placement = side->placement;
    struct strings bindings = {0}, *notes = &result->notes;
    hwloc_bitmap_t obtained = bitmap_new(arena);
    threads_read_back(arena, &bindings, obtained, side->topology, side->worker.process.pid);
    result->placement->cpus = bitmap_indices(arena, obtained);
    json_object_set_new(result->placement->rest, "threads", json_strings(bindings));
    json_object_set_new(result->placement->rest, "nice",
                        json_integer(getpriority(PRIO_PROCESS, (id_t)side->worker.pid)));
    if (!hwloc_topology_is_thissystem(side->topology->hwloc))
        strings_push(arena, notes, "not pinned: hwloc was told to describe another machine");
    else if (!hwloc_bitmap_isequal(obtained, placement->cpus))
        strings_push(arena, notes,
                     arena_printf(arena, "it was placed on CPUs %s, but moved itself to %s",
                                  bitmap_text(arena, placement->cpus), bitmap_text(arena, obtained)));
    if (bindings.count == 1 && placement->threads > 1)
        strings_push(arena, notes, "it keeps no threads between calls: it is serial, or starts new ones each time");
    if (bindings.count > placement->threads)
        strings_push(arena, notes,
                     arena_printf(arena, "its %zu threads share %u CPU%s", bindings.count, placement->threads,
                                  placement->threads == 1 ? "" : "s"));
    if (placement->shares_cores) strings_push(arena, notes, "some threads share a core through SMT");
    if (placement->mixes_kinds) strings_push(arena, notes, "its threads run on cores of different kinds");
}

bool observe_side(struct arena *arena, struct case_result *result, struct side *side, const struct pages *pages,
                  struct error *err) {
    result->placement = placement_read(arena, json_own(arena, json_object()));
    observe_threads(arena, result, side);
    pages_describe(arena, result->placement, pages, side->topology);
    return observe_runtimes(arena, result, side, err);
}

void observe_sampling(struct arena *arena, struct case_result *result, const struct side *side, size_t processes,
                      uint64_t batch, uint64_t calls) {
    result->sampling = json_own(arena, json_pack("{sIsIsI}", "processes", (json_int_t)processes, "batch",
                                                 (json_int_t)batch, "calls", (json_int_t)calls));
    if (side->through_gbench) json_set_text(result->sampling, "engine", "gbench");
    if (side->printed)
        strings_push(arena, &result->notes,
                     arena_printf(arena,
                                  "it printed %zu bytes, which were discarded; printing in a call is part of its time",
                                  side->printed));
}
