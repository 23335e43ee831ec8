/* A suite's summary: each case's latest result and its changes. web/src/suite/data.ts describes it. */
#include "results/site/suite.h"

#include "results/changes/entries.h"
#include "results/site/case.h"
#include "results/store/tag.h"

#include <stdlib.h>

struct site_suites site_suites(struct arena *arena, const struct machine *machine) {
    struct site_suites suites = {arena_alloc(arena, machine->case_count, sizeof *suites.items), 0};
    struct map by_name = {0};
    for (size_t i = 0; i < machine->case_count; i++) {
        const char *start = machine->cases[i].suites.items[0], *name = arena_strndup(arena, start, strlen(start) - 1);
        struct site_suite *suite = map_get(&by_name, name);
        if (!suite) map_put(arena, &by_name, name, suite = &suites.items[suites.count++]);
        suite->name = name;
        *ARENA_PUSH(arena, suite->cases, suite->count) = &machine->cases[i];
    }
    return suites;
}

void suite_find_runs(struct arena *arena, struct site_suite *suite, const struct line *all) {
    struct strings names = STRINGS(arena, suite->cases[0]->suites.items[0]);
    for (size_t i = 0; i < suite->count; i++) {
        struct strings former = suite->cases[i]->former_suites;
        for (size_t j = 0; j < former.count; j++)
            if (!strings_contain(names, former.items[j])) strings_push(arena, &names, former.items[j]);
    }
    suite->in_run = arena_alloc(arena, all->run_count, sizeof *suite->in_run);
    for (size_t i = 0; i < all->run_count; i++) suite->in_run[i] = run_has_any(all->runs[i], names);
}

bool suite_has_tile(const struct site_suite *suite, const struct line *all, size_t first) {
    for (size_t i = first; i < first + TILE_RUNS && i < all->run_count; i++)
        if (suite->in_run[i]) return true;
    return false;
}

struct latest {
    const struct run_row *run;
    const struct packed_result *result;
};

/* Looks back in steps that double, since most cases are in the last run. Leaves `latest` alone if there is none. */
static bool find_latest(const struct line *line, struct arena *arena, struct latest *latest,
                        const struct tracked_case *tracked) {
    for (size_t to = line->count, reach = 1; to && !latest->run; reach *= 2) {
        size_t from = to > reach ? to - reach : 0, first = line->places[from].first_run;
        const struct packed_result **results = NULL;
        if (!line_load_results(line, arena, &results, tracked, from, to)) return false;
        for (size_t i = first; i < line->places[to - 1].first_run + line->places[to - 1].run_count; i++)
            if (results[i - first]) *latest = (struct latest){line->runs[i], results[i - first]};
        to = from;
    }
    return true;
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
            array, json_pack("{sssssssssbsbsb}", "metric", change->metric, "kind", change_kind_name(change->kind), "at",
                             change->commit ? change->commit : change->run, "summary", change_describe(arena, change),
                             "worse", change->worse, "open", change_is_open(change), "recovered", change->recovered));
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

static bool add_case(struct summary *summary, json_t *cases, const struct tracked_case *tracked) {
    const struct timeline *timeline = summary->timeline;
    struct project *project = timeline->all.project;
    struct arena arena = {0};
    struct latest latest = {0};
    struct changes changes = {0};
    bool ok = find_latest(&timeline->trunk, &arena, &latest, tracked) &&
              find_latest(&timeline->all, &arena, &latest, tracked) &&
              case_changes(timeline, &(struct change_lister){&arena, &changes, .case_id = tracked->id});
    if (ok && latest.run) {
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
    arena_free(&arena);
    return ok;
}

/* Only run files have the roofs whole. */
static bool add_roof(const struct summary *summary, json_t *roofs, const char *threads) {
    const struct project *project = summary->timeline->all.project;
    const struct run_row *run = map_get(&summary->roofed, threads);
    struct arena arena = {0};
    const char *text = NULL;
    json_t *file = NULL;
    bool ok = store_run_text(project->store, &arena, &text, run->id, project->err) &&
              json_parse(&arena, &file, text, strlen(text), store_path(project->store), project->err);
    const json_t *all = json_object_get(file, "roofs");
    for (size_t i = 0; i < json_array_size(all); i++)
        if (json_get_number(json_array_get(all, i), "threads") == strtod(threads, NULL))
            json_array_append(roofs, json_array_get(all, i));
    arena_free(&arena);
    return ok;
}

json_t *suite_json(const struct timeline *timeline, struct arena *arena, const struct site_suite *suite,
                   json_t *tiles) {
    struct summary summary = {timeline, .arena = arena};
    json_t *cases = json_array(), *roofs = json_array(), *runs = json_array();
    json_t *data =
        json_own(arena, json_pack("{sosososo}", "tiles", tiles, "runs", runs, "cases", cases, "roofs", roofs));
    bool ok = true;
    for (size_t i = 0; i < timeline->all.run_count; i++)
        if (suite->in_run[i]) json_array_append_new(runs, json_integer((json_int_t)i));
    for (size_t i = 0; ok && i < suite->count; i++) ok = add_case(&summary, cases, suite->cases[i]);
    for (size_t i = 0; ok && i < summary.thread_counts.count; i++)
        ok = add_roof(&summary, roofs, summary.thread_counts.items[i]);
    return ok && !timeline->all.project->failed ? json_incref(data) : NULL;
}
