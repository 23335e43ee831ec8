/* A tile of a suite's heat map: the watched values of all its cases in a stretch of runs. */
#include "results/site/suite.h"

#include "results/site/sheet.h"

#include <math.h>

enum { VALUE_DIGITS = 4, RATIO_DIGITS = 5 };

static void put_ratios(const struct sheet *sheet, uint32_t metric) {
    double ratios[TILE_RUNS];
    size_t count = 0;
    for (size_t at = 0; at < sheet->count; at++) {
        const struct packed_pair *pair = sheet_pair(sheet, at, metric);
        ratios[at] = pair ? pair->ratio : NAN;
        if (pair) count = at + 1;
    }
    if (!count) return;
    put(sheet->text, ",\"ratios\":");
    put_steps(sheet->text, ratios, count, RATIO_DIGITS);
    put(sheet->text, ",\"bases\":[");
    int64_t base = 0;
    for (size_t at = 0; at < count; at++) {
        const struct packed_pair *pair = sheet_pair(sheet, at, metric);
        if (!pair || pair->base == base) continue;
        base = pair->base;
        start_row(sheet, at);
        put_string(sheet, project_text(sheet->project, sheet->arena, base));
        put(sheet->text, "]");
    }
    put(sheet->text, "]");
}

static void put_series(const struct sheet *sheet, uint32_t metric) {
    double values[TILE_RUNS];
    size_t count = 0;
    for (size_t at = 0; at < sheet->count; at++) {
        const struct packed_point *point = sheet_point(sheet, at, metric);
        values[at] = point && point->is_watched ? point->value : NAN;
        if (!isnan(values[at])) count = at + 1;
    }
    if (!count) return;
    start_series(sheet, metric);
    put(sheet->text, ",\"values\":");
    put_steps(sheet->text, values, count, VALUE_DIGITS);
    put_ratios(sheet, metric);
    put(sheet->text, "}");
}

/* The code that ran, cut to eight digits: enough to know a revert. */
static void put_builds(const struct sheet *sheet) {
    int64_t last = 0;
    for (size_t at = 0; at < sheet->count; at++) {
        if (!sheet->results[at] || !sheet->results[at]->point_count || sheet->results[at]->code == last) continue;
        last = sheet->results[at]->code;
        start_row(sheet, at);
        put_number(sheet->text, (double)((uint64_t)last % 100000000));
        put(sheet->text, "]");
    }
}

static void put_case(const struct sheet *sheet, const char *id) {
    put_separator(sheet->text);
    put(sheet->text, "{\"id\":");
    put_string(sheet, id);
    put(sheet->text, ",\"series\":[");
    for (size_t i = 0; i < sheet->metric_count; i++) put_series(sheet, sheet->metrics[i]);
    put(sheet->text, "],\"builds\":[");
    put_builds(sheet);
    put(sheet->text, "],\"troubles\":[");
    for (size_t at = 0; at < sheet->count; at++) {
        if (!sheet->results[at] || sheet->results[at]->status == CASE_OK) continue;
        start_row(sheet, at);
        text_printf(sheet->text, ",\"%s\"]", case_status_name((enum case_status)sheet->results[at]->status));
    }
    put(sheet->text, "]}");
}

bool tile_text(const struct line *all, struct text *text, const struct site_suite *suite, size_t first) {
    size_t end = first + TILE_RUNS < all->count ? first + TILE_RUNS : all->count;
    bool ok = true;
    put(text, "[");
    for (size_t i = 0; ok && i < suite->count; i++) {
        struct arena arena = {0};
        struct sheet sheet = {.arena = &arena, .text = text};
        ok = sheet_load(&sheet, all, suite->cases[i], first, end);
        if (ok) put_case(&sheet, suite->cases[i]->id);
        arena_free(&arena);
    }
    put(text, "]");
    return ok && !all->project->failed;
}
