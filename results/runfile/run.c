#include "results/runfile/run.h"

#include "base/stats.h"

const char *case_status_name(enum case_status status) {
    static const char *const names[CASE_STATUS_COUNT] = {
        [CASE_OK] = "ok",           [CASE_WRONG] = "wrong",   [CASE_CRASHED] = "crashed",
        [CASE_TIMEOUT] = "timeout", [CASE_FAILED] = "failed", [CASE_SKIPPED] = "skipped",
    };
    return names[status];
}

void case_id_append(struct text *id, const char *part) {
    for (; *part; part++) text_printf(id, strchr("/=%", *part) ? "%%%02X" : "%c", *part);
}

const char *verdict_name(enum verdict verdict) {
    static const char *const names[VERDICT_COUNT] = {
        [VERDICT_SAME] = "same",
        [VERDICT_SLOWER] = "slower",
        [VERDICT_FASTER] = "faster",
        [VERDICT_INCONCLUSIVE] = "inconclusive",
        [VERDICT_INCOMPARABLE] = "incomparable",
    };
    return names[verdict];
}

bool case_status_is_failure(enum case_status status) {
    return status != CASE_OK && status != CASE_SKIPPED;
}

const struct metric *case_metric(const struct case_result *result, const char *name) {
    for (size_t i = 0; i < result->metric_count; i++)
        if (text_equal(result->metrics[i].name, name)) return &result->metrics[i];
    return NULL;
}

struct metric *case_add_metric(struct arena *arena, struct case_result *result, const char *name, const char *unit,
                               const double *samples, size_t count) {
    struct metric *metric = ARENA_PUSH(arena, result->metrics, result->metric_count);
    *metric = (struct metric){
        .name = arena_strdup(arena, name),
        .value = stats_median(samples, count),
        .unit = unit,
        .samples = memcpy(arena_alloc(arena, count, sizeof *samples), samples, count * sizeof *samples),
        .sample_count = count,
    };
    return metric;
}
