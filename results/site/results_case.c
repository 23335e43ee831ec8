/* One case in a file of results: its states, its series and its pairs. */
#include "results/site/results.h"

#include "results/site/sheet.h"

#include <math.h>

enum { VALUE_DIGITS = 5, SPREAD_DIGITS = 4, RATIO_DIGITS = 5, WORKLOAD_DIGITS = 8 };

static bool same_state(const struct packed_result *a, const struct packed_result *b) {
    if (!a || !b) return a == b;
    return a->status == b->status && a->code == b->code && a->message == b->message;
}

static void put_state(const struct sheet *sheet, size_t at, const char *workload) {
    const struct packed_result *result = sheet->results[at];
    start_row(sheet, at);
    if (result) {
        text_printf(sheet->text, ",\"%s\"", case_status_name((enum case_status)result->status));
        if (result->code || *workload || result->message) {
            put_number(sheet->text, (uint32_t)result->code);
            put_string(sheet, workload);
        }
        if (result->message)
            put_string(sheet, site_message(sheet->arena, project_text(sheet->project, sheet->arena, result->message)));
    }
    put(sheet->text, "]");
}

static bool put_states(const struct sheet *sheet) {
    const char *workload = "";
    const struct project *project = sheet->project;
    int64_t facts = 0;
    for (size_t at = 0; at < sheet->count; at++) {
        const struct packed_result *result = sheet->results[at];
        const char *before = workload;
        if (result && result->facts != facts &&
            !store_workload(project->store, sheet->arena, &workload, facts = result->facts, WORKLOAD_DIGITS,
                            project->err))
            return false;
        if (!same_state(result, at ? sheet->results[at - 1] : NULL) || !text_equal(workload, before))
            put_state(sheet, at, workload);
    }
    return true;
}

/* A value with its low and its high, by run. */
struct columns {
    double values[3][MOST_RUNS_A_FILE];
};

static void put_columns(const struct sheet *sheet, const struct columns *columns, int digits, int spread_digits) {
    bool has_spread = false;
    size_t count = 0;
    for (size_t at = 0; at < sheet->count; at++) {
        has_spread |= columns->values[1][at] < columns->values[2][at];
        if (!isnan(columns->values[0][at])) count = at + 1;
    }
    for (size_t i = 0; i < (has_spread ? 3 : 1); i++) {
        put_separator(sheet->text);
        put_steps(sheet->text, columns->values[i], count, i ? spread_digits : digits);
    }
}

static void put_series(const struct sheet *sheet, struct metric_numbers *metrics, uint32_t key) {
    struct columns columns;
    for (size_t at = 0; at < sheet->count; at++) {
        const struct packed_point *point = sheet_point(sheet, at, key);
        columns.values[0][at] = point ? point->value : NAN;
        columns.values[1][at] = point && point->is_watched ? point->low : NAN;
        columns.values[2][at] = point && point->is_watched ? point->high : NAN;
    }
    if (!metrics->by_key[key]) {
        metrics->keys[metrics->count++] = key;
        metrics->by_key[key] = (uint32_t)metrics->count;
    }
    put_separator(sheet->text);
    put(sheet->text, "[");
    put_integer(sheet->text, metrics->by_key[key] - 1);
    put_columns(sheet, &columns, VALUE_DIGITS, SPREAD_DIGITS);
    put(sheet->text, "]");
}

static bool same_terms(const struct packed_pair *a, const struct packed_pair *b) {
    return b && a->metric == b->metric && a->verdict == b->verdict && a->is_identity == b->is_identity &&
           a->threshold == b->threshold && a->base == b->base && a->waiver == b->waiver;
}

static void put_terms(const struct sheet *sheet, const struct metric_numbers *metrics, size_t at) {
    const struct packed_pair *pair = packed_pair(sheet->results[at]);
    start_row(sheet, at);
    put_number(sheet->text, metrics->by_key[pair->metric] - 1);
    put_verdict(sheet->text, pair);
    put_number(sheet->text, isfinite(pair->threshold) ? pair->threshold : 0);
    put_string(sheet, project_text(sheet->project, sheet->arena, pair->base));
    if (pair->waiver) put_string(sheet, project_text(sheet->project, sheet->arena, pair->waiver));
    put(sheet->text, "]");
}

static void put_pairs(const struct sheet *sheet, const struct metric_numbers *metrics) {
    const struct packed_pair *last = NULL;
    struct columns columns;
    for (size_t at = 0; at < sheet->count; at++) {
        const struct packed_pair *pair = sheet->results[at] ? packed_pair(sheet->results[at]) : NULL;
        columns.values[0][at] = pair ? pair->ratio : NAN;
        columns.values[1][at] = pair ? pair->low : NAN;
        columns.values[2][at] = pair ? pair->high : NAN;
        if (!pair) continue;
        if (!last) put(sheet->text, ",[");
        if (!same_terms(pair, last)) put_terms(sheet, metrics, at);
        last = pair;
    }
    if (!last) return;
    put(sheet->text, "]");
    put_columns(sheet, &columns, RATIO_DIGITS, RATIO_DIGITS);
}

bool put_results(const struct sheet *whole, struct metric_numbers *metrics) {
    /* Rows number their runs from the file's first. */
    struct sheet sheet = *whole;
    sheet.first = 0;
    put(sheet.text, ",[");
    if (!put_states(&sheet)) return false;
    put(sheet.text, "],[");
    for (size_t i = 0; i < sheet.metric_count; i++) put_series(&sheet, metrics, sheet.metrics[i]);
    put(sheet.text, "]");
    put_pairs(&sheet, metrics);
    return true;
}
