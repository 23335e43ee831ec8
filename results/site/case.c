/* A case's two files: its history, and its samples. web/src/case/data.ts describes them. */
#include "results/site/case.h"

#include "results/changes/listing.h"
#include "results/store/tag.h"

#include <stdlib.h>

enum { SAMPLE_DIGITS = 5 };

/* Most runs need no row: they have points, and were checked if the one before was. */
static void put_outcomes(const struct sheet *sheet) {
    bool was_checked = false;
    for (size_t at = 0; at < sheet->count; at++) {
        const struct packed_result *result = sheet->results[at];
        if (!result || (result->point_count && result->checked == was_checked && !result->message)) continue;
        was_checked = result->checked;
        start_row(sheet, at);
        text_printf(sheet->text, ",\"%s\",%d", case_status_name((enum case_status)result->status), was_checked);
        put_string(sheet, project_text(sheet->project, sheet->arena, result->message));
        put(sheet->text, "]");
    }
}

static void put_points(const struct sheet *sheet, uint32_t metric) {
    for (size_t at = 0; at < sheet->count; at++) {
        const struct packed_point *point = sheet_point(sheet, at, metric);
        if (!point) continue;
        const double numbers[] = {point->value, point->low, point->high, point->samples};
        start_row(sheet, at);
        for (size_t i = 0; i < (point->samples ? ARRAY_LEN(numbers) : 1); i++) put_number(sheet->text, numbers[i]);
        put(sheet->text, "]");
    }
}

static void put_pairs(const struct sheet *sheet, uint32_t metric) {
    int64_t base = 0;
    for (size_t at = 0; at < sheet->count; at++) {
        const struct packed_pair *pair = sheet_pair(sheet, at, metric);
        if (!pair) continue;
        const double numbers[] = {pair->ratio, pair->low, pair->high};
        start_row(sheet, at);
        put_verdict(sheet->text, pair);
        for (size_t i = 0; i < ARRAY_LEN(numbers); i++) put_number(sheet->text, numbers[i]);
        if (pair->base != base) put_string(sheet, project_text(sheet->project, sheet->arena, pair->base));
        base = pair->base;
        put(sheet->text, "]");
    }
}

static void put_series(const struct sheet *sheet) {
    for (size_t i = 0; i < sheet->metric_count; i++) {
        start_series(sheet, sheet->metrics[i]);
        put(sheet->text, ",\"points\":[");
        put_points(sheet, sheet->metrics[i]);
        put(sheet->text, "],\"pairs\":[");
        put_pairs(sheet, sheet->metrics[i]);
        put(sheet->text, "]}");
    }
}

static void put_facts(const struct sheet *sheet) {
    int64_t last = 0;
    for (size_t at = 0; at < sheet->count; at++) {
        if (!sheet->results[at] || sheet->results[at]->facts == last) continue;
        last = sheet->results[at]->facts;
        const char *facts = project_text(sheet->project, sheet->arena, last);
        start_row(sheet, at);
        text_printf(sheet->text, ",%s]", facts ? facts : "null");
    }
}

/* The changes of the tracked branch bring their own, so only the others are here: a branch's, or an edited tree's. */
static void put_diffs(const struct sheet *sheet, const struct line *all, struct changes changes) {
    struct map shown = {0};
    for (size_t i = 0; i < changes.count; i++)
        if (changes.items[i].diff) map_put(sheet->arena, &shown, changes.items[i].run, &changes.items[i]);
    for (size_t at = 0; at < sheet->count; at++) {
        const struct packed_pair *pair = sheet->results[at] ? packed_pair(sheet->results[at]) : NULL;
        if (!pair || !pair->diff || map_get(&shown, all->runs[at]->id)) continue;
        const char *diff = project_text(sheet->project, sheet->arena, pair->diff);
        start_row(sheet, at);
        text_printf(sheet->text, ",%s]", diff ? diff : "null");
    }
}

static bool put_machines(const struct sheet *sheet, const struct tracked_case *tracked) {
    struct project *project = sheet->project;
    for (struct machine *machine = project->machines; machine < project->machines + project->machine_count; machine++) {
        if (!machine_load_cases(project, machine)) return false;
        if (machine->run_count && machine_find_case(machine, tracked->id)) put_string(sheet, machine->name);
    }
    return true;
}

bool case_changes(const struct timeline *timeline, const struct change_lister *listing) {
    if (!list_stored(listing, &timeline->trunk, false) || !list_stored(listing, &timeline->loose, true)) return false;
    changes_sort(listing->changes);
    return true;
}

bool case_text(const struct timeline *timeline, const struct sheet *sheet, const struct tracked_case *tracked,
               const char *samples_path) {
    static const struct {
        const char *name;
        void (*put)(const struct sheet *sheet);
    } parts[] = {{"outcomes", put_outcomes}, {"series", put_series}, {"facts", put_facts}};
    struct text *text = sheet->text;
    struct changes changes = {0};
    if (!case_changes(timeline, &(struct change_lister){sheet->arena, &changes, tracked->id, .diffs = true}))
        return false;
    text_printf(text, "{\"changes\":%s,\"samples\":",
                canonical_json(sheet->arena, json_own(sheet->arena, changes_json(changes))));
    put_string(sheet, samples_path);
    for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
        text_printf(text, ",\"%s\":[", parts[i].name);
        parts[i].put(sheet);
        put(text, "]");
    }
    put(text, ",\"diffs\":[");
    put_diffs(sheet, &timeline->all, changes);
    put(text, "],\"machines\":[");
    bool ok = put_machines(sheet, tracked);
    put(text, "]}");
    return ok && !sheet->project->failed;
}

bool case_has_samples(const struct sheet *sheet) {
    for (size_t at = 0; at < sheet->count; at++)
        if (sheet->results[at] && packed_size(sheet->results[at]) > packed_summary_size(sheet->results[at]))
            return true;
    return false;
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* In order of size, so that the steps between them are short. */
static void put_samples(const struct sheet *sheet, uint32_t metric) {
    double samples[MOST_SAMPLES_KEPT];
    for (size_t at = 0; at < sheet->count; at++) {
        const struct packed_point *point = sheet_point(sheet, at, metric);
        size_t count = point ? packed_kept(sheet->results[at], point) : 0;
        if (!count) continue;
        memcpy(samples, (const char *)sheet->results[at] + packed_offset(sheet->results[at], point),
               count * sizeof *samples);
        qsort(samples, count, sizeof *samples, ascending);
        start_row(sheet, at);
        put(sheet->text, ",");
        put_steps(sheet->text, samples, count, SAMPLE_DIGITS);
        put(sheet->text, "]");
    }
}

void samples_text(const struct sheet *sheet) {
    put(sheet->text, "[");
    for (size_t i = 0; i < sheet->metric_count; i++) {
        start_series(sheet, sheet->metrics[i]);
        put(sheet->text, ",\"samples\":[");
        put_samples(sheet, sheet->metrics[i]);
        put(sheet->text, "]}");
    }
    put(sheet->text, "]");
}
