#include "results/runfile/run.h"

#include "base/stats.h"

#include <math.h>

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

const char *cause_name(enum cause cause) {
    static const char *const names[CAUSE_COUNT] = {
        [CAUSE_UNKNOWN] = "unknown",
        [CAUSE_VECTOR_WIDTH] = "vector-width",
        [CAUSE_MORE_WORK] = "more-work",
        [CAUSE_CACHE] = "cache",
        [CAUSE_SPILLS] = "spills",
        [CAUSE_SLOW_INSTRUCTION] = "slow-instruction",
        [CAUSE_CALL] = "call",
        [CAUSE_DEPENDENCY] = "dependency",
        [CAUSE_BRANCHES] = "branches",
        [CAUSE_DENORMALS] = "denormals",
        [CAUSE_THREADS] = "threads",
        [CAUSE_SYSTEM] = "system",
        [CAUSE_RARE_CALLS] = "rare-calls",
        [CAUSE_LAYOUT] = "layout",
    };
    return names[cause];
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

const char *attribution_name(enum attribution_kind kind) {
    static const char *const names[ATTRIBUTED_COUNT] = {NULL, "step", "drift", "suite"};
    return names[kind];
}

const char *metric_role_name(enum metric_role role) {
    static const char *const names[METRIC_ROLE_COUNT] = {NULL, "decides", "tracked", "explains"};
    return names[role];
}

const char *tie_name(enum tie tie) {
    static const char *const names[TIE_COUNT] = {NULL, "same-code", "same", "inconclusive"};
    return names[tie];
}

int case_rank_order(const struct case_result *one, const struct case_result *other) {
    const struct rank *a = one->rank, *b = other->rank;
    if (!a || !b) return a || b ? !a - !b : strverscmp(one->id, other->id);
    if (!text_equal(a->group, b->group)) return strverscmp(a->group, b->group);
    if (a->place != b->place) return a->place < b->place ? -1 : 1;
    double behind = fabs(log(a->ratio)) - fabs(log(b->ratio));
    return behind != 0 ? (behind > 0) - (behind < 0) : strverscmp(one->id, other->id);
}

const char *comparison_metric(const struct comparison *comparison) {
    return comparison->metric ? comparison->metric : "time";
}

static void invert(double *ratio, double *low, double *high) {
    double old_low = *low;
    *ratio = 1 / *ratio;
    *low = 1 / *high;
    *high = 1 / old_low;
}

struct comparison comparison_converted(struct comparison comparison) {
    struct random_layouts *layouts = &comparison.random_layouts;
    if (!comparison.higher_is_better) return comparison;
    invert(&comparison.ratio, &comparison.low, &comparison.high);
    if (layouts->pairs) invert(&layouts->ratio, &layouts->low, &layouts->high);
    return comparison;
}

bool case_status_is_failure(enum case_status status) {
    return status != CASE_OK && status != CASE_SKIPPED;
}

const char *phase_name(enum run_phase phase) {
    static const char *const names[PHASE_COUNT] = {"checkout",  "preparing",  "building",
                                                   "measuring", "explaining", "storing"};
    return names[phase];
}

bool case_sampling_has(const struct case_result *result, const char *flag) {
    return json_is_true(json_object_get(result->sampling, flag));
}

const struct metric *case_metric(const struct case_result *result, const char *name) {
    for (size_t i = 0; i < result->metric_count; i++)
        if (text_equal(result->metrics[i].def.name, name)) return &result->metrics[i];
    return NULL;
}

struct metric *case_add_metric(struct arena *arena, struct case_result *result, struct metric_def def,
                               const double *samples, size_t count) {
    for (size_t i = 0; i < result->metric_count; i++)
        if (def.role == METRIC_DECIDES && result->metrics[i].def.role == METRIC_DECIDES) def.role = METRIC_TRACKED;
    def.name = arena_strdup(arena, def.name);
    struct metric *metric = ARENA_PUSH(arena, result->metrics, result->metric_count);
    *metric = (struct metric){
        .def = def,
        .value = stats_median(samples, count),
        .samples = memcpy(arena_alloc(arena, count, sizeof *samples), samples, count * sizeof *samples),
        .sample_count = count,
    };
    return metric;
}

static const char COUNTED_SUFFIX[] = " (counted)";

const char *timeline_name(struct arena *arena, const char *machine, bool counted) {
    return counted ? arena_printf(arena, "%s%s", machine, COUNTED_SUFFIX) : machine;
}

const char *timeline_machine(struct arena *arena, const char *name) {
    return text_ends(name, COUNTED_SUFFIX) ? arena_strndup(arena, name, strlen(name) - strlen(COUNTED_SUFFIX)) : name;
}
