#include "harness/measure/tally.h"

#include "harness/measure/observe.h"
#include "harness/suite/kind.h"

enum { MOST_SAMPLES = 10000 };

/* A device counts the cycles of each invocation. A program's metric of that name is one like any other. */
static void add_metric(struct tally *tally, const struct metric *metric, const struct side *side) {
    size_t at = 0;
    while (at < tally->metric_count && !text_equal(tally->metrics[at].def.name, metric->def.name)) at++;
    if (at == tally->metric_count) {
        struct metric_def def = metric->def;
        def.name = arena_strdup(tally->scratch, def.name);
        def.unit = arena_strdup(tally->arena, def.unit);
        ARENA_PUSH(tally->scratch, tally->metrics, tally->metric_count)->def = def;
    }
    struct metric *all = &tally->metrics[at];
    bool each = side->program->kind->on_device && text_equal(metric->def.name, "cycles") && metric->sample_count;
    for (size_t i = 0; i < (each ? metric->sample_count : 1) && all->sample_count < MOST_SAMPLES; i++)
        *ARENA_PUSH(tally->scratch, all->samples, all->sample_count) = each ? metric->samples[i] : metric->value;
}

void tally_add(struct tally *tally, const struct sample *sample) {
    if (!tally->processes++) observe_keep(tally->arena, tally->result, &sample->result);
    for (size_t i = 0; i < sample->result.metric_count; i++)
        add_metric(tally, &sample->result.metrics[i], sample->side);
    if (sample->side->has_peak_memory)
        *ARENA_PUSH(tally->scratch, tally->peaks, tally->peak_count) = sample->side->peak_memory;
    tail_add(tally->scratch, &tally->tail, sample->batches, sample->batch_count);
    tally->engine = sample->trial->engine;
    tally->batch = sample->batch;
    tally->calls += sample->calls;
    tally->printed = sample->side->printed;
}

static void describe_sampling(const struct tally *tally) {
    struct case_result *result = tally->result;
    result->sampling = json_own(tally->arena, json_pack("{sI}", "processes", (json_int_t)tally->processes));
    if (!tally->calls) return;
    json_object_update_new(result->sampling,
                           json_pack("{sIsI}", "batch", (json_int_t)tally->batch, "calls", (json_int_t)tally->calls));
    if (tally->engine->replaces) json_set_text(result->sampling, "engine", tally->engine->name);
    if (tally->printed)
        strings_printf(tally->arena, &result->notes,
                       "it printed %zu bytes, which were discarded; printing in a call is part of its time",
                       tally->printed);
}

void tally_finish(const struct tally *tally) {
    if (!tally->result->metric_count) describe_sampling(tally);
    for (size_t i = 0; i < tally->metric_count; i++) {
        const struct metric *all = &tally->metrics[i];
        case_add_metric(tally->arena, tally->result, all->def, all->samples, all->sample_count);
    }
    if (tally->peak_count && tally->metric_count && !case_metric(tally->result, PEAK_MEMORY.name))
        case_add_metric(tally->arena, tally->result, PEAK_MEMORY, tally->peaks, tally->peak_count);
    if (tally->shows_tail || tail_is_heavy(&tally->tail)) tail_describe(tally->arena, tally->result, &tally->tail);
}
