/* Engine "counters": batches in a worker, with the side's counters read around them. A counter that does not fit
 * beside the others is neither a metric nor absent, and needs another pass. */
#include "harness/engines/engines.h"

static bool start(struct sample *sample, struct error *err) {
    const struct side *side = sample->side;
    if (!batches_start(sample, err)) return false;
    sample->result.absent = json_own(sample->arena, json_object());
    for (size_t i = 0; i < side->counters.count; i++) {
        const struct counter_state *counter = &side->worker.reply.counters[i];
        struct metric_def def = {side->counters.items[i], counter->nanoseconds ? "s" : "count",
                                 .role = METRIC_EXPLAINS};
        if (counter->state == COUNTER_ABSENT) json_set_text(sample->result.absent, def.name, counter->reason);
        if (counter->state == COUNTER_COUNTING) case_add_metric(sample->arena, &sample->result, def, &(double){0}, 1);
    }
    sample->only_timed_calls = sample->computes_nothing = !sample->result.metric_count;
    return true;
}

/* ERR_SKIPPED says that those which were counting cannot be read. The others keep their own reasons, or their pass. */
static bool give_up(struct sample *sample, const struct error *err) {
    if (err->kind != ERR_SKIPPED) return false;
    for (size_t i = 0; i < sample->result.metric_count; i++)
        json_set_text(sample->result.absent, sample->result.metrics[i].def.name, err->cause);
    sample->result.metric_count = 0;
    sample->only_timed_calls = sample->computes_nothing = true;
    return true;
}

static bool run(struct sample *sample, struct error *err) {
    struct strings names = sample->side->counters;
    struct metric *metric = sample->result.metrics;
    double counts[MOST_COUNTERS] = {0}, seconds = 0;
    if (!metric) return true;
    if (!batches_time(sample, &seconds, counts, err)) return give_up(sample, err);
    for (size_t i = 0, done = 0; i < names.count && done < sample->result.metric_count; i++)
        if (text_equal(metric[done].def.name, names.items[i])) {
            double scale = text_equal(metric[done].def.unit, "s") ? 1e-9 : 1;
            metric[done++].value = counts[i] * scale / (double)sample->calls;
        }
    return true;
}

const struct engine counters_engine = {.name = "counters", .start = start, .call = batches_call, .run = run};
