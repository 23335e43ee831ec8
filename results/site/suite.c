/* A suite's summary: each case's latest result and its changes. web/src/suite/data.ts describes it. */
#include "results/site/parts.h"

#include <stdlib.h>

struct latest {
    const struct run_row *run; /* NULL if the line lacks the case */
    const struct packed_result *result;
};

/* Looks back in steps that double, since most cases are in the last run. */
static struct latest find_latest(const struct line *line, struct arena *arena, const struct tracked_case *tracked) {
    struct latest latest = {0};
    for (size_t to = line->count, reach = 1; to && !latest.run; reach *= 2) {
        size_t from = to > reach ? to - reach : 0, first = line->places[from].first_run;
        const struct packed_result **results = line_load_results(line, arena, tracked, from, to);
        for (size_t i = first; i < line->places[to - 1].first_run + line->places[to - 1].run_count; i++)
            if (results[i - first]) latest = (struct latest){line->runs[i], results[i - first]};
        to = from;
    }
    return latest;
}

static json_t *metrics_json(const struct project *project, const struct packed_result *result) {
    json_t *array = json_array();
    uint32_t deciding = deciding_key(project, result);
    for (uint32_t i = 0; i < result->point_count; i++) {
        const struct packed_point *point = &packed_points(result)[i];
        const struct metric_def *metric = &project->metrics[point->metric];
        json_array_append_new(array, json_pack("[sssfffb]", metric->name, metric->unit,
                                               metric->higher_is_better ? "higher" : "lower", point->value, point->low,
                                               point->high, point->metric == deciding));
    }
    return array;
}

static json_t *brief_changes(struct arena *arena, struct changes changes) {
    json_t *array = json_array();
    for (const struct change *change = changes.items; change && change < changes.items + changes.count; change++)
        json_array_append_new(
            array, json_pack("{sssssssssbsbsbsb}", "metric", change->metric, "kind", change_kind_name(change->kind),
                             "at", change->commit ? change->commit : change->run, "summary",
                             change_describe(arena, change), "worse", change->worse, "open", change_is_open(change),
                             "recovered", change->recovered, "layout_only", change->layout_only));
    return array;
}

struct summary {
    const struct timeline *timeline;
    struct arena *arena;
    struct map roofed; /* a thread count -> the latest run that has a roof for it */
    struct strings thread_counts;
};

static void note_roof(struct summary *summary, const json_t *roof, const struct run_row *run) {
    const char *threads = arena_printf(summary->arena, "%g", json_get_number(roof, "threads"));
    const struct run_row *known = map_get(&summary->roofed, threads);
    if (!known) strings_push(summary->arena, &summary->thread_counts, threads);
    if (!known || run > known) map_put(summary->arena, &summary->roofed, threads, (void *)run);
}

static void add_case(struct summary *summary, json_t *cases, const struct tracked_case *tracked) {
    const struct timeline *timeline = summary->timeline;
    struct project *project = timeline->all.project;
    SCRATCH_ARENA(arena);
    struct latest latest = find_latest(&timeline->trunk, &arena, tracked);
    if (!latest.run) latest = find_latest(&timeline->all, &arena, tracked);
    if (!latest.run) return;
    struct changes changes = list_timeline(timeline, (struct change_lister){&arena, .case_id = tracked->id});
    json_t *facts = project_json(project, &arena, latest.result->facts), *roof = json_object_get(facts, "roof");
    if (roof) note_roof(summary, roof, latest.run);
    json_array_append_new(cases,
                          json_pack("{ss so* si ss so so sO* sO*}", "id", tracked->id, "params",
                                    tracked->params ? json_loads(tracked->params, 0, NULL) : NULL, "run",
                                    (int)timeline->all.by_key[latest.run->key] - 1, "status",
                                    case_status_name((enum case_status)latest.result->status), "metrics",
                                    metrics_json(project, latest.result), "changes", brief_changes(&arena, changes),
                                    "roof", roof, "aie", json_object_get(facts, "aie")));
}

/* Only run files have the roofs whole. */
static void add_roof(const struct summary *summary, json_t *roofs, const char *threads) {
    struct project *project = summary->timeline->all.project;
    SCRATCH_ARENA(arena);
    const char *text = project_run_text(project, &arena, map_get(&summary->roofed, threads));
    const json_t *all = json_object_get(project_parse(project, &arena, text), "roofs");
    for (size_t i = 0; i < json_array_size(all); i++)
        if (json_get_number(json_array_get(all, i), "threads") == strtod(threads, NULL))
            json_array_append(roofs, json_array_get(all, i));
}

json_t *suite_json(const struct timeline *timeline, const struct site_suite *suite, json_t *tiles) {
    SCRATCH_ARENA(arena);
    struct summary summary = {timeline, .arena = &arena};
    json_t *cases = json_array(), *roofs = json_array(), *runs = json_array();
    for (size_t i = 0; i < timeline->all.run_count; i++)
        if (suite->in_run[i]) json_array_append_new(runs, json_integer((json_int_t)i));
    for (size_t i = 0; i < suite->count; i++) add_case(&summary, cases, suite->cases[i]);
    for (size_t i = 0; i < summary.thread_counts.count; i++) add_roof(&summary, roofs, summary.thread_counts.items[i]);
    return json_pack("{sosososo}", "tiles", tiles, "runs", runs, "cases", cases, "roofs", roofs);
}
