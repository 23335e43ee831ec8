/* A case's file. A site has numbers by the ten million, so these files are written as text, without a tree of JSON. */
#include "results/site/parts.h"

#include "results/changes/listing.h"
#include "results/tag.h"

#include <math.h>
#include <stdlib.h>

struct sheet {
    struct project *project;
    struct arena *arena;
    struct text *text;
    const struct packed_result **results; /* by run */
    size_t count;
};

static void put(struct text *text, const char *piece) {
    text_append(text, piece, strlen(piece));
}

static void put_integer(struct text *text, int64_t number) {
    char digits[24], *first = digits + sizeof digits;
    for (int64_t rest = llabs(number); first == digits + sizeof digits || rest; rest /= 10)
        *--first = (char)('0' + rest % 10);
    if (number < 0) *--first = '-';
    text_append(text, first, (size_t)(digits + sizeof digits - first));
}

/* Whole numbers exactly, and others to seven digits, as 912e-10. printf() would take most of an export's time. */
static void put_number(struct text *text, double number) {
    put(text, ",");
    if (fabs(number) < 1e15 && number == floor(number)) {
        put_integer(text, (int64_t)number);
        return;
    }
    int exponent = (int)floor(log10(fabs(number))) - 6;
    int64_t digits = exponent < -300 ? 0 : llround(number * exp10(-exponent));
    for (; digits && digits % 10 == 0; digits /= 10) exponent++;
    put_integer(text, digits);
    put(text, "e");
    put_integer(text, exponent);
}

/* Takes the reference. */
static void put_json(const struct sheet *sheet, json_t *value) {
    put(sheet->text, value ? canonical_json(sheet->arena, json_own(sheet->arena, value)) : "null");
}

static void put_text_of(const struct sheet *sheet, int64_t tag) {
    const char *text = project_text(sheet->project, sheet->arena, tag);
    put(sheet->text, ",");
    put_json(sheet, text ? json_text(text) : NULL);
}

static void start_row(struct text *text, size_t run) {
    put(text, text->data[text->length - 1] == '[' ? "[" : ",[");
    put_integer(text, (int64_t)run);
}

static void put_outcomes(const struct sheet *sheet) {
    for (size_t run = 0; run < sheet->count; run++) {
        const struct packed_result *result = sheet->results[run];
        if (!result) continue;
        start_row(sheet->text, run);
        put(sheet->text, ",\"");
        put(sheet->text, case_status_name((enum case_status)result->status));
        put(sheet->text, result->checked ? "\",1" : "\",0");
        put_text_of(sheet, result->message);
        put(sheet->text, "]");
    }
}

static void put_series(const struct sheet *sheet, uint32_t key) {
    const struct metric *metric = &sheet->project->metrics[key];
    put(sheet->text, "{\"metric\":");
    put_json(sheet, json_text(metric->name));
    put(sheet->text, ",\"unit\":");
    put_json(sheet, json_text(metric->unit));
    text_printf(sheet->text, ",\"better\":\"%s\",\"points\":[", metric->higher_is_better ? "higher" : "lower");
    for (size_t run = 0; run < sheet->count; run++) {
        const struct packed_point *point = sheet->results[run] ? packed_find(sheet->results[run], key) : NULL;
        if (!point) continue;
        const double numbers[] = {point->value, point->low, point->high, point->samples};
        start_row(sheet->text, run);
        for (size_t i = 0; i < ARRAY_LEN(numbers); i++) put_number(sheet->text, numbers[i]);
        put(sheet->text, "]");
    }
    put(sheet->text, "]}");
}

static int by_name(const void *left, const void *right, void *metrics) {
    const struct metric *a = (const struct metric *)metrics + *(const uint32_t *)left;
    const struct metric *b = (const struct metric *)metrics + *(const uint32_t *)right;
    int order = strcmp(a->name, b->name);
    if (!order) order = strcmp(a->unit, b->unit);
    return order ? order : b->higher_is_better - a->higher_is_better;
}

/* A metric whose unit or direction has changed comes in parts, so that no chart mixes them. */
static void put_all_series(const struct sheet *sheet) {
    bool *seen = arena_alloc(sheet->arena, sheet->project->metric_count, sizeof *seen);
    uint32_t *keys = arena_alloc(sheet->arena, sheet->project->metric_count, sizeof *keys);
    size_t count = 0;
    for (size_t run = 0; run < sheet->count; run++) {
        for (uint32_t i = 0; sheet->results[run] && i < sheet->results[run]->point_count; i++) {
            uint32_t key = packed_points(sheet->results[run])[i].metric;
            if (!seen[key]) keys[count++] = key;
            seen[key] = true;
        }
    }
    qsort_r(keys, count, sizeof *keys, by_name, sheet->project->metrics);
    for (size_t i = 0; i < count; i++) {
        put(sheet->text, i ? "," : "");
        put_series(sheet, keys[i]);
    }
}

static void put_pairs(const struct sheet *sheet) {
    int64_t base = 0;
    for (size_t run = 0; run < sheet->count; run++) {
        const struct packed_pair *pair = sheet->results[run] ? packed_pair(sheet->results[run]) : NULL;
        if (!pair) continue;
        const double numbers[] = {pair->ratio, pair->low, pair->high};
        start_row(sheet->text, run);
        put(sheet->text, ",\"");
        put(sheet->text, verdict_name((enum verdict)pair->verdict));
        put(sheet->text, "\"");
        for (size_t i = 0; i < ARRAY_LEN(numbers); i++) put_number(sheet->text, numbers[i]);
        if (pair->base != base) put_text_of(sheet, pair->base);
        base = pair->base;
        put(sheet->text, "]");
    }
}

static void put_facts(const struct sheet *sheet) {
    int64_t last = 0;
    for (size_t run = 0; run < sheet->count; run++) {
        if (!sheet->results[run] || sheet->results[run]->facts == last) continue;
        last = sheet->results[run]->facts;
        const char *facts = project_text(sheet->project, sheet->arena, last);
        start_row(sheet->text, run);
        text_printf(sheet->text, ",%s]", facts ? facts : "null");
    }
}

bool case_text(const struct timeline *timeline, struct arena *arena, struct text *text,
               const struct tracked_case *tracked) {
    static const struct {
        const char *name;
        void (*put)(const struct sheet *sheet);
    } parts[] = {{"outcomes", put_outcomes}, {"series", put_all_series}, {"pairs", put_pairs}, {"facts", put_facts}};
    struct sheet sheet = {timeline->all.project, arena, text, .count = timeline->all.count};
    struct changes changes = {0};
    struct listing listing = {arena, &changes, tracked->id, .diffs = true};
    if (!line_load_results(&timeline->all, arena, &sheet.results, tracked, 0, sheet.count) ||
        !list_stored(&listing, &timeline->trunk, false) || !list_stored(&listing, &timeline->loose, true))
        return false;
    changes_sort(&changes);
    put(text, "{\"changes\":");
    put_json(&sheet, changes_json(changes));
    for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
        text_printf(text, ",\"%s\":[", parts[i].name);
        parts[i].put(&sheet);
        put(text, "]");
    }
    put(text, "}");
    return !sheet.project->failed;
}
