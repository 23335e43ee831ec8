#include "harness/measure/set_up.h"

#include "base/clock.h"
#include "base/stats.h"
#include "harness/suite/state.h"

#include <math.h>

static const char NOTE_START[] = "set-up took ";

static bool ask(struct side *side, enum operation operation, const char *doing, struct error *err) {
    worker_send(&side->worker, (struct request){.operation = operation});
    side->worker.doing = doing;
    if (!worker_await(&side->worker, fmax(side->timeout, side->set_up_timeout), err)) return false;
    if (side->set_up_cost) side->set_up_cost->seconds += side->worker.reply.run.wall;
    return true;
}

/* A library that gives up often says why. */
static void add_output(struct side *side, struct error *err) {
    SCRATCH_ARENA(arena);
    worker_stop(&side->worker);
    const char *log = log_text(&arena, &side->worker.process.log);
    if (*log) error_set(err, err->kind, "%s; it printed:\n%s", err->cause, log);
}

static bool fail_set_up(struct side *side, const char *symbol, struct error *err) {
    if (err->kind == ERR_FAILED) {
        add_output(side, err);
        error_set_hint(err,
                       "a set-up returns the handle, or NULL if it has failed; see that it accepts these arguments");
    } else if (err->kind == ERR_TIMEOUT) {
        error_set_hint(err, "if it needs longer, raise the kernel's timeout");
    } else if (err->kind == ERR_CRASHED && !*err->hint) {
        error_set_hint(err, "a set-up takes the kernel's arguments in their order, without the handle");
    }
    return fail_context(err, "setup %s", symbol);
}

bool side_set_up(struct side *side, struct error *err) {
    const char *symbol = state_of_settings(side->program->settings).setup;
    struct set_up_cost *cost = side->set_up_cost;
    if (!symbol) return true;
    /* The caller may yet read the counters' states, which the reply would replace. */
    struct counter_state counters[MOST_COUNTERS];
    memcpy(counters, side->worker.reply.counters, sizeof counters);
    if (!ask(side, OP_SET_UP, "setting up", err)) return fail_set_up(side, symbol, err);
    side->set_up_seconds = side->worker.reply.run.wall;
    memcpy(side->worker.reply.counters, counters, sizeof counters);
    if (!cost || !side->worker.reply.count) return true;
    cost->count++;
    if (cost->library && text_equal(cost->library, side->program->library) && cost->sample_count < MOST_SET_UP_SAMPLES)
        cost->samples[cost->sample_count++] = side->set_up_seconds;
    return true;
}

bool side_tear_down(struct side *side, struct error *err) {
    const char *symbol = state_of_settings(side->program->settings).teardown;
    if (!symbol || !side->worker.process.pid || ask(side, OP_TEAR_DOWN, "tearing down", err)) return true;
    if (err->kind == ERR_TIMEOUT) error_set_hint(err, "if it needs longer, raise the kernel's timeout");
    if (err->kind == ERR_CRASHED && !*err->hint)
        error_set_hint(err, "a teardown takes only the handle, and must not free the kernel's buffers");
    return fail_context(err, "teardown %s", symbol);
}

double set_up_usual_seconds(const struct set_up_cost *cost) {
    return cost && cost->sample_count ? stats_median(cost->samples, cost->sample_count) : 0;
}

void set_up_add_metric(struct arena *arena, struct case_result *result, const struct set_up_cost *cost) {
    if (cost && cost->sample_count && !case_metric(result, "setup_time"))
        case_add_metric(arena, result, (struct metric_def){"setup_time", "s", .role = METRIC_EXPLAINS}, cost->samples,
                        cost->sample_count);
}

void set_up_add_cost(struct arena *arena, struct case_result *result, const struct set_up_cost *cost) {
    if (!cost || !cost->count || !result->sampling) return;
    json_int_t count = json_integer_value(json_object_get(result->sampling, "setups")) + (json_int_t)cost->count;
    double seconds = json_number_value(json_object_get(result->sampling, "setup_seconds")) + cost->seconds;
    json_object_update_new(result->sampling, json_pack("{sIsf}", "setups", count, "setup_seconds", seconds));
    struct strings notes = {0};
    for (size_t i = 0; i < result->notes.count; i++)
        if (!text_starts(result->notes.items[i], NOTE_START)) strings_push(arena, &notes, result->notes.items[i]);
    if (seconds >= SLOW_SET_UP * (double)count)
        strings_printf(arena, &notes, "%s%s in %jd process%s, untimed", NOTE_START,
                       clock_format_duration(arena, seconds), (intmax_t)count, count == 1 ? "" : "es");
    result->notes = notes;
}
