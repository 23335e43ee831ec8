#include "results/changes/baseline.h"

#include "base/stats.h"
#include "results/changes/cause.h"
#include "results/detect/detect.h"

#include <math.h>

enum { HISTORY = 48, LEAST_HISTORY = 5, LEAST_SAMPLES = 3, LEVEL_POINTS = 10 };
/* The samples of one run scatter less than runs do, so they alone can show only a large change. */
static const double THRESHOLD = 0.005, THRESHOLD_BY_SAMPLES = 0.05, CONFIDENCE = 0.99;

struct trial {
    struct project *project;
    struct arena *arena;
    struct entries history;
    struct entry head;
    const struct case_result *result;
};

static bool load_history(const struct line *line, struct arena *arena, struct entries *entries,
                         const struct tracked_case *tracked, size_t wanted) {
    *entries = (struct entries){0};
    for (size_t reach = wanted; tracked; reach *= 4) {
        size_t from = line->count > reach ? line->count - reach : 0;
        if (!entries_load(line, arena, entries, tracked, from, line->count)) return false;
        if (!from || entries->count >= wanted) break;
    }
    return true;
}

bool exists_at_base(const struct line *line, const struct tracked_case *tracked, bool *exists) {
    struct arena arena = {0};
    struct entries entries;
    bool ok = load_history(line, &arena, &entries, tracked, 1);
    *exists = ok && entries.count && entries.items[entries.count - 1].state != STATE_ABSENT;
    arena_free(&arena);
    return ok;
}

/* A pair stands unless its base lies beyond ours, or the case has changed between the two. */
static bool pair_fits(const struct line *line, const struct trial *trial) {
    const struct comparison *pair = trial->result->comparison;
    if (!pair || pair->verdict == VERDICT_INCOMPARABLE) return false;
    size_t base = line_position(line, pair->base_commit);
    if (base == NOWHERE) return !trial->history.count;
    for (size_t i = 0; i < trial->history.count; i++) {
        const struct entry *entry = &trial->history.items[i];
        bool changed = entry->pair && verdict_is_change(entry->pair->verdict);
        if (changed && entry->place > line->places + base) return false;
    }
    return true;
}

static struct comparison refuse(const char *reason) {
    return (struct comparison){VERDICT_INCOMPARABLE, .reason = reason};
}

static uint32_t key_of(const struct project *project, const struct metric *metric) {
    for (uint32_t key = 1; key < project->metric_count; key++) {
        const struct metric *known = &project->metrics[key];
        if (text_equal(known->name, metric->name) && text_equal(known->unit, metric->unit) &&
            known->higher_is_better == metric->higher_is_better)
            return key;
    }
    return 0;
}

/* The typical value since the last step. */
static double level_of(struct arena *arena, const double *values, size_t count) {
    struct level_step *steps = NULL, last;
    size_t found = detect_steps(arena, &steps, values, count), from = found ? steps[found - 1].index : 0;
    if (detect_provisional(&last, values, count, from)) from = last.index;
    if (count > from + LEVEL_POINTS) from = count - LEVEL_POINTS;
    return stats_median(values + from, count - from);
}

static void decide(struct comparison *judged) {
    if (judged->higher_is_better)
        *judged = (struct comparison){.ratio = 1 / judged->ratio,
                                      .low = 1 / judged->high,
                                      .high = 1 / judged->low,
                                      .confidence = judged->confidence,
                                      .threshold = judged->threshold,
                                      .higher_is_better = true};
    double limit = 1 + judged->threshold;
    judged->verdict = judged->low > 1 && judged->ratio > limit            ? VERDICT_SLOWER
                      : judged->high < 1 && judged->ratio < 1 / limit     ? VERDICT_FASTER
                      : judged->low >= 1 / limit && judged->high <= limit ? VERDICT_SAME
                                                                          : VERDICT_INCONCLUSIVE;
}

/* The margin is wide since timings have heavy tails, a suite has many cases, and few values give the noise badly. */
static struct comparison by_history(struct arena *arena, const struct metric *metric, const double *values,
                                    size_t count) {
    double level = level_of(arena, values, count), ratio = metric->value / level;
    double margin = exp(fmin((4 + 20.0 / (double)count) * noise_of(values, count) / fabs(level), 10));
    struct comparison judged = {.ratio = ratio,
                                .low = ratio / margin,
                                .high = ratio * margin,
                                .confidence = CONFIDENCE,
                                .threshold = THRESHOLD,
                                .higher_is_better = metric->higher_is_better};
    decide(&judged);
    return judged;
}

static struct comparison by_samples(const struct metric *metric, const struct packed_point *head,
                                    const struct packed_point *base, double level) {
    double ratio = metric->value / level;
    bool spread = head && base && head->samples >= LEAST_SAMPLES && base->samples >= LEAST_SAMPLES && head->low > 0 &&
                  base->low > 0;
    struct comparison judged = {.ratio = ratio,
                                .low = spread ? fmin(ratio, head->low / base->high) : ratio,
                                .high = spread ? fmax(ratio, head->high / base->low) : ratio,
                                .threshold = THRESHOLD_BY_SAMPLES,
                                .higher_is_better = metric->higher_is_better};
    decide(&judged);
    if (!spread) judged.verdict = VERDICT_INCONCLUSIVE;
    if (!spread) judged.reason = "the base has too few commits or samples to show its noise";
    return judged;
}

static struct comparison judge_metric(const struct trial *trial, const struct metric *metric) {
    uint32_t key = key_of(trial->project, metric);
    double *values = arena_alloc(trial->arena, trial->history.count, sizeof *values), value = 0;
    const struct entry *base = NULL, *other = NULL;
    size_t count = 0;
    for (const struct entry *entry = trial->history.items; entry < trial->history.items + trial->history.count;
         entry++) {
        int64_t hardware = entry->run->hardware;
        if (!entry_value(entry, key, &value)) continue;
        other = entry;
        if (hardware && trial->head.run->hardware && hardware != trial->head.run->hardware) continue;
        base = entry;
        values[count++] = value;
    }
    if (!other)
        return refuse(arena_printf(trial->project->arena, "the base has no %s in %s", metric->name, metric->unit));
    if (workload_differs(trial->project, base ? base : other, &trial->head)) return refuse(WORKLOAD_EDITED);
    const char *machine = machine_difference(trial->project, trial->arena, base ? base : other, &trial->head);
    struct comparison judged = {VERDICT_SAME,           .ratio = 1,       .low = 1, .high = 1, .confidence = 1,
                                .threshold = THRESHOLD, .same_code = true};
    if (!base || !is_same_code(base, &trial->head) || !code_decides(metric)) {
        if (!base || machine) return refuse(arena_printf(trial->project->arena, "the machine changed: %s", machine));
        judged = count >= LEAST_HISTORY ? by_history(trial->arena, metric, values, count)
                                        : by_samples(metric, packed_find(trial->head.result, key),
                                                     packed_find(base->result, key), values[count - 1]);
    }
    if (!(judged.ratio > 0 && isfinite(judged.ratio))) return refuse("a value is zero or has changed its sign");
    judged.base_commit = base->place->id;
    return judged;
}

/* A metric that the base lacks says least. */
static bool fares_worse(const struct comparison *a, const struct comparison *b) {
    static const int rank[VERDICT_COUNT] = {
        [VERDICT_SAME] = 1, [VERDICT_FASTER] = 2, [VERDICT_INCONCLUSIVE] = 3, [VERDICT_SLOWER] = 4};
    return a->verdict == b->verdict ? a->ratio > b->ratio : rank[a->verdict] > rank[b->verdict];
}

/* Keeps the worst at the head, and behind it those that are slower too. */
static void rank_metric(struct arena *arena, struct comparison **list, struct comparison judged) {
    struct comparison *added = memcpy(arena_alloc(arena, 1, sizeof judged), &judged, sizeof judged);
    if (*list && judged.verdict != VERDICT_SLOWER && !fares_worse(added, *list)) return;
    while (*list && !fares_worse(added, *list)) list = &(*list)->next;
    added->next = *list && (*list)->verdict == VERDICT_SLOWER ? *list : NULL;
    *list = added;
}

/* By its cycles or its time; a case with neither, by whichever metric fares worst. */
static struct comparison judge_unpaired(const struct trial *trial) {
    const struct case_result *result = trial->result;
    const struct entry *last = trial->history.count ? &trial->history.items[trial->history.count - 1] : NULL;
    if (result->emulated) return refuse("no real device ran it");
    if (!trial->head.run->commit && !last) return refuse("the run names no commit, so it has no base");
    if (!last || last->state == STATE_ABSENT || !trial->head.result) return refuse("the base lacks the case");
    if (last->state == STATE_FAILED) return refuse("the case fails at the base");
    const struct metric *cycles = case_metric(result, "cycles"), *time = case_metric(result, "time");
    const struct metric *chosen = cycles && !(time && text_equal(cycles->unit, "count")) ? cycles : time;
    struct comparison *worst = NULL;
    for (size_t i = 0; i < result->metric_count; i++) {
        if (chosen && &result->metrics[i] != chosen) continue;
        struct comparison judged = judge_metric(trial, &result->metrics[i]);
        judged.metric = result->metrics[i].name;
        rank_metric(trial->project->arena, &worst, judged);
    }
    return worst ? *worst : refuse("the case has no metric");
}

static bool load_head(const struct line *line, struct trial *trial, const struct tracked_case *tracked) {
    const struct run_row *run = trial->head.run;
    struct line own = line_of_run(line->project, trial->arena, run);
    const struct packed_result **results = NULL;
    if (tracked && !line_load_results(&own, trial->arena, &results, tracked, 0, 1)) return false;
    trial->head.result = results ? results[0] : NULL;
    return true;
}

bool judge_against_base(const struct line *line, struct case_result *result, const struct run_row *row,
                        bool *failed_before) {
    struct arena arena = {0};
    struct trial trial = {line->project, &arena, .head = {.run = row}, .result = result};
    const struct tracked_case *tracked = machine_find_case(line->machine, result->id);
    bool ok = load_history(line, &arena, &trial.history, tracked, HISTORY) && load_head(line, &trial, tracked);
    *failed_before = ok && trial.history.count && trial.history.items[trial.history.count - 1].state == STATE_FAILED;
    if (ok && result->status == CASE_OK && (result->emulated || !pair_fits(line, &trial))) {
        struct comparison judged = judge_unpaired(&trial);
        /* The run's waiver was for what its pair showed, and for no more. */
        const struct comparison *pair = result->comparison;
        if (pair && judged.ratio <= pair->high) judged.waiver = pair->waiver;
        result->comparison = memcpy(arena_alloc(line->project->arena, 1, sizeof judged), &judged, sizeof judged);
    }
    arena_free(&arena);
    return ok;
}
