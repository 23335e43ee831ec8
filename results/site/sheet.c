#include "results/site/sheet.h"

#include "results/store/tag.h"

#include <math.h>
#include <stdlib.h>

/* A double holds whole numbers of this many digits exactly. */
enum { EXACT_DIGITS = 15, LEAST_EXPONENT = -300 };

static int by_name(const void *left, const void *right, void *metrics) {
    const struct metric_def *a = (const struct metric_def *)metrics + *(const uint32_t *)left;
    const struct metric_def *b = (const struct metric_def *)metrics + *(const uint32_t *)right;
    int order = strcmp(a->name, b->name);
    if (!order) order = strcmp(a->unit, b->unit);
    return order ? order : b->higher_is_better - a->higher_is_better;
}

bool sheet_load(struct sheet *sheet, const struct line *all, const struct tracked_case *tracked, size_t first,
                size_t end) {
    struct project *project = sheet->project = all->project;
    if (!line_load_results(all, sheet->arena, &sheet->results, tracked, first, end)) return false;
    bool *seen = arena_alloc(sheet->arena, project->metric_count, sizeof *seen);
    sheet->first = first;
    sheet->count = end - first;
    sheet->metrics = arena_alloc(sheet->arena, project->metric_count, sizeof *sheet->metrics);
    sheet->metric_count = 0;
    for (size_t at = 0; at < sheet->count; at++) {
        for (uint32_t i = 0; sheet->results[at] && i < sheet->results[at]->point_count; i++) {
            uint32_t key = packed_points(sheet->results[at])[i].metric;
            if (!seen[key]) sheet->metrics[sheet->metric_count++] = key;
            seen[key] = true;
        }
    }
    qsort_r(sheet->metrics, sheet->metric_count, sizeof *sheet->metrics, by_name, project->metrics);
    return true;
}

const struct packed_point *sheet_point(const struct sheet *sheet, size_t at, uint32_t metric) {
    return sheet->results[at] ? packed_find(sheet->results[at], metric) : NULL;
}

const struct packed_pair *sheet_pair(const struct sheet *sheet, size_t at, uint32_t metric) {
    const struct packed_pair *pair = sheet->results[at] ? packed_pair(sheet->results[at]) : NULL;
    return pair && pair->metric == metric ? pair : NULL;
}

void put(struct text *text, const char *piece) {
    text_append(text, piece, strlen(piece));
}

void put_separator(struct text *text) {
    if (!strchr("[{:", text->data[text->length - 1])) put(text, ",");
}

void put_integer(struct text *text, int64_t number) {
    char digits[24], *first = digits + sizeof digits;
    for (int64_t rest = llabs(number); first == digits + sizeof digits || rest; rest /= 10)
        *--first = (char)('0' + rest % 10);
    if (number < 0) *--first = '-';
    text_append(text, first, (size_t)(digits + sizeof digits - first));
}

static bool is_whole(double number) {
    return fabs(number) < 1e15 && number == floor(number);
}

/* Of the last of so many digits. */
static int exponent_for(double number, int digits) {
    return (int)fmax(floor(log10(fabs(number))) + 1 - digits, LEAST_EXPONENT);
}

/* As 912e-10. printf() would take most of an export's time. */
void put_number(struct text *text, double number) {
    put_separator(text);
    if (is_whole(number)) {
        put_integer(text, (int64_t)number);
        return;
    }
    int exponent = exponent_for(number, 7);
    int64_t digits = llround(number * exp10(-exponent));
    for (; digits && digits % 10 == 0; digits /= 10) exponent++;
    put_integer(text, digits);
    put(text, "e");
    put_integer(text, exponent);
}

void put_string(const struct sheet *sheet, const char *string) {
    put_separator(sheet->text);
    put(sheet->text, string ? canonical_json(sheet->arena, json_own(sheet->arena, json_text(string))) : "null");
}

void put_verdict(struct text *text, const struct packed_pair *pair) {
    put_separator(text);
    text_printf(text, "\"%s\"", pair->is_identity ? "same code" : verdict_name((enum verdict)pair->verdict));
}

static int common_exponent(const double *values, size_t count, int digits) {
    double least = INFINITY, most = 0;
    bool whole = true;
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i]) || values[i] == 0) continue;
        least = fmin(least, fabs(values[i]));
        most = fmax(most, fabs(values[i]));
        whole &= is_whole(values[i]);
    }
    return whole ? 0 : (int)fmax(exponent_for(least, digits), exponent_for(most, EXACT_DIGITS));
}

void put_steps(struct text *text, const double *values, size_t count, int digits) {
    int exponent = common_exponent(values, count, digits);
    double scale = exp10(-exponent);
    int64_t last = 0;
    put(text, "[");
    put_integer(text, exponent);
    for (size_t i = 0; i < count; i++) {
        put(text, isnan(values[i]) ? ",null" : ",");
        if (isnan(values[i])) continue;
        int64_t units = llround(values[i] * scale);
        put_integer(text, units - last);
        last = units;
    }
    put(text, "]");
}

void start_row(const struct sheet *sheet, size_t at) {
    put_separator(sheet->text);
    put(sheet->text, "[");
    put_integer(sheet->text, (int64_t)(sheet->first + at));
}

void start_series(const struct sheet *sheet, uint32_t key) {
    const struct metric_def *metric = &sheet->project->metrics[key];
    put_separator(sheet->text);
    put(sheet->text, "{\"metric\":");
    put_string(sheet, metric->name);
    put(sheet->text, ",\"unit\":");
    put_string(sheet, metric->unit);
    put(sheet->text, metric->higher_is_better ? ",\"better\":\"higher\"" : ",\"better\":\"lower\"");
}
