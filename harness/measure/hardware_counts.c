#include "harness/measure/hardware_counts.h"

#include "harness/measure/parts.h"
#include "harness/measure/set_up.h"
#include "harness/suite/kind.h"

#include <math.h>

static const struct {
    const char *name, *counter;
} events[HARDWARE_EVENT_COUNT] = {
    [CPU_CYCLES] = {"cycles", "PAPI_TOT_CYC"},
    [CPU_INSTRUCTIONS] = {"instructions", "PAPI_TOT_INS"},
    [CPU_CACHE_MISSES] = {"cache_misses", "perf::CACHE-MISSES"},
    [CPU_BRANCH_MISSES] = {"branch_misses", "PAPI_BR_MSP"},
};

const char *hardware_event_name(enum hardware_event event) {
    return events[event].name;
}

struct counter_pass {
    enum hardware_event wanted[HARDWARE_EVENT_COUNT];
    struct counter_state states[HARDWARE_EVENT_COUNT];
    size_t count;
};

static bool count_calls(struct side *side, const struct pages *pages, double seconds, struct error *err) {
    pages_poison(pages, side->data, 0);
    if (!side_call(side, err) || !verify_outputs(pages, side->data, 0, err)) return false;
    uint64_t calls = (uint64_t)fmax(1, seconds / side->worker.reply.run.wall);
    pages_poison(pages, side->data, 1);
    return side_run(side, (struct request){.batches = 1, .calls = calls, .count = true}, err) &&
           verify_outputs(pages, side->data, 1, err);
}

/* Leaves in `pass` those that did not fit beside the others. ERR_SKIPPED says that the counters could not be read. */
static bool take_pass(struct arena *arena, struct hardware_counts *counts, struct counter_pass *pass, struct side *side,
                      const struct pages *pages, double seconds, struct error *err) {
    const struct run_reply *reply = &side->worker.reply.run;
    side->counters = (struct strings){0};
    for (size_t i = 0; i < pass->count; i++) strings_push(arena, &side->counters, events[pass->wanted[i]].counter);
    if (!side_start(side, pages, err)) return false;
    memcpy(pass->states, side->worker.reply.counters, sizeof pass->states);
    bool is_read = count_calls(side, pages, seconds, err);
    if (!is_read && err->kind != ERR_SKIPPED) return false;
    size_t left = 0;
    for (size_t i = 0; i < pass->count; i++) {
        enum hardware_event event = pass->wanted[i];
        if (pass->states[i].state == COUNTER_DEFERRED)
            pass->wanted[left++] = event;
        else if (pass->states[i].state == COUNTER_ABSENT || !is_read)
            counts->absent[event] =
                arena_strdup(arena, pass->states[i].state == COUNTER_ABSENT ? pass->states[i].reason : err->cause);
        else
            counts->values[event] = reply->counts[i] / (double)reply->calls;
    }
    pass->count = left;
    return true;
}

bool hardware_counts_take(struct arena *arena, struct hardware_counts *counts, struct side *side, double seconds,
                          struct error *err) {
    const char *absent = side->program->kind->run ? "only a function's calls are counted" : NULL;
    struct counter_pass pass = {0};
    struct pages pages = {0};
    *counts = (struct hardware_counts){0};
    if (!absent && !worker_probe_counter_of(arena, &absent, side->program, events[CPU_CYCLES].counter, err))
        return false;
    for (enum hardware_event event = 0; event < HARDWARE_EVENT_COUNT; event++) {
        counts->absent[event] = absent;
        pass.wanted[pass.count++] = event;
    }
    if (absent) return true;
    bool ok = pages_open(&pages, pages_lay_out(&side->data, 1, false), side->topology, side->placement, err);
    if (ok) pages_load(&pages, side->data);
    for (size_t passes = 0; ok && pass.count && passes < HARDWARE_EVENT_COUNT; passes++) {
        ok = take_pass(arena, counts, &pass, side, &pages, seconds, err) && side_tear_down(side, err);
        side_stop(side);
    }
    for (size_t i = 0; i < pass.count; i++) counts->absent[pass.wanted[i]] = "it fits beside no other counter";
    side->counters = (struct strings){0};
    pages_close(&pages);
    return ok;
}
