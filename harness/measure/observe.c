#include "harness/measure/observe.h"

#include "harness/measure/parts.h"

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

struct strings observe_cpus(struct sample *sample, hwloc_bitmap_t obtained) {
    struct arena *arena = sample->arena;
    struct strings bindings = {0};
    threads_read_back(arena, &bindings, obtained, sample->side->topology, sample->side->worker.process.pid);
    if (!sample->result.placement) sample->result.placement = placement_read(arena, json_own(arena, json_object()));
    sample->result.placement->cpus = bitmap_indices(arena, obtained);
    return bindings;
}

static void observe_threads(struct arena *arena, struct case_result *result, struct sample *sample) {
    const struct side *side = sample->side;
    const struct placement *placement = side->placement;
    hwloc_bitmap_t obtained = bitmap_new(arena);
    struct strings bindings = observe_cpus(sample, obtained), *notes = &result->notes;
    json_object_set_new(result->placement->rest, "threads", json_strings(bindings));
    json_object_set_new(result->placement->rest, "nice",
                        json_integer(getpriority(PRIO_PROCESS, (id_t)side->worker.pid)));
    if (!hwloc_topology_is_thissystem(side->topology->hwloc))
        strings_push(arena, notes, "not pinned: hwloc was told to describe another machine");
    else if (!hwloc_bitmap_isequal(obtained, placement->cpus))
        strings_printf(arena, notes, "it was placed on CPUs %s, but moved itself to %s",
                       bitmap_text(arena, placement->cpus), bitmap_text(arena, obtained));
    if (bindings.count == 1 && placement->threads > 1)
        strings_push(arena, notes, "it keeps no threads between calls: it is serial, or starts new ones each time");
    if (bindings.count > placement->threads)
        strings_printf(arena, notes, "its %zu threads share %u CPU%s", bindings.count, placement->threads,
                       placement->threads == 1 ? "" : "s");
    if (placement->shares_cores) strings_push(arena, notes, "some threads share a core through SMT");
    if (placement->mixes_kinds) strings_push(arena, notes, "its threads run on cores of different kinds");
}

bool observe_worker(struct sample *sample, struct error *err) {
    observe_threads(sample->arena, &sample->result, sample);
    pages_describe(sample->arena, sample->result.placement, &sample->trial->pages, sample->side->topology);
    return observe_runtimes(sample->arena, &sample->result, sample->side, err);
}

void observe_keep(struct arena *arena, struct case_result *result, const struct case_result *first) {
    if (first->absent && !result->absent) result->absent = json_own(arena, json_object());
    json_object_update(result->absent, first->absent);
    if (result->metric_count) return;
    if (first->placement) result->placement = placement_read(arena, json_own(arena, placement_json(first->placement)));
    if (first->toolchain) result->toolchain = toolchain_read(arena, json_own(arena, toolchain_json(first->toolchain)));
    if (first->aie) result->aie = json_own(arena, json_incref(first->aie));
    result->checked = first->checked;
    result->emulated = first->emulated;
    for (size_t i = 0; i < first->notes.count; i++)
        strings_push(arena, &result->notes, arena_strdup(arena, first->notes.items[i]));
}
