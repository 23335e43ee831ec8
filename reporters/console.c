#include "reporters/console.h"

#include "base/clock.h"
#include "base/stats.h"
#include "reporters/terminal.h"

#include <math.h>

enum {
    WIDEST_ID = 72,
    TIME_WIDTH = 10,
    SPREAD_WIDTH = 8,
    COUNT_WIDTH = 5,
    RATE_WIDTH = 9,
    BASELINE_WIDTH = 12,
    STATUS_WIDTH = 9
};

struct table table_open(FILE *stream) {
    return (struct table){.stream = stream, .id_width = (int)strlen("case")};
}

void table_fit(struct table *table, const char *id) {
    int width = terminal_width_of(id);
    if (width > table->id_width && width <= WIDEST_ID) table->id_width = width;
}

static void put_id(const struct table *table, enum colour colour, const char *id) {
    int padding = table->id_width - terminal_width_of(id);
    terminal_put(table->stream, colour, id);
    /* A very long id gets a line to itself, so that the columns stay aligned. */
    fprintf(table->stream, "%s%*s", padding < 0 ? "\n" : "", padding < 0 ? table->id_width : padding, "");
}

static void put_cell(const struct table *table, int width, enum colour colour, const char *text) {
    fprintf(table->stream, " %*s", width > (int)strlen(text) ? width - 1 - (int)strlen(text) : 0, "");
    terminal_put(table->stream, colour, text);
}

void table_print_header(const struct table *table) {
    put_id(table, BOLD, "case");
    put_cell(table, TIME_WIDTH, BOLD, "time");
    put_cell(table, SPREAD_WIDTH, BOLD, "MAD");
    put_cell(table, COUNT_WIDTH, BOLD, "n");
    if (table->has_flops) put_cell(table, RATE_WIDTH, BOLD, "GFLOP/s");
    if (table->has_bytes) put_cell(table, RATE_WIDTH, BOLD, "GB/s");
    if (table->has_baseline) put_cell(table, BASELINE_WIDTH, BOLD, "/ baseline");
    fputs("  ", table->stream);
    terminal_put(table->stream, BOLD, "status");
    if (table->against) {
        fprintf(table->stream, "%*s", STATUS_WIDTH + 2 - (int)strlen("status"), "");
        terminal_put(table->stream, BOLD, table->against);
    }
    fputc('\n', table->stream);
    fflush(table->stream);
}

/* Three significant digits, without an exponent at the sizes that occur. */
static const char *format_number(struct arena *arena, double value) {
    return arena_printf(arena, "%.*f",
                        value >= 99.95 || value == 0 ? 0
                        : value >= 9.995             ? 1
                        : value >= 0.9995            ? 2
                                                     : 3,
                        value);
}

static void put_rate(struct arena *arena, const struct table *table, const struct metric *rate) {
    put_cell(table, RATE_WIDTH, PLAIN, rate ? format_number(arena, rate->value) : "-");
}

double time_spread(const struct case_result *result) {
    const struct metric *time = case_metric(result, "time");
    return time ? stats_mad(time->samples, time->sample_count) / time->value : 0;
}

static void put_numbers(struct arena *arena, const struct table *table, const struct case_result *result) {
    const struct metric *time = case_metric(result, "time");
    double spread = time_spread(result);
    const char *seconds = time ? clock_format_duration(arena, time->value) : "-";
    /* The digits line up whether the unit is "s" or "ms". */
    put_cell(table, TIME_WIDTH, PLAIN, text_ends(seconds, " s") ? arena_printf(arena, "%s ", seconds) : seconds);
    put_cell(table, SPREAD_WIDTH, spread >= NOISY_SPREAD ? YELLOW : PLAIN,
             time ? arena_printf(arena, "%.1f%%", 100 * spread) : "-");
    put_cell(table, COUNT_WIDTH, PLAIN, time ? arena_printf(arena, "%zu", time->sample_count) : "-");
    if (table->has_flops) put_rate(arena, table, case_metric(result, "gflops"));
    if (table->has_bytes) put_rate(arena, table, case_metric(result, "bandwidth"));
    bool has_ratio = result->baseline && result->baseline->verdict != VERDICT_INCOMPARABLE;
    if (table->has_baseline)
        put_cell(table, BASELINE_WIDTH, PLAIN,
                 has_ratio ? arena_printf(arena, "%#.3gx", result->baseline->ratio) : "-");
}

const char *comparison_describe(struct arena *arena, const struct comparison *comparison) {
    const char *verdict = verdict_name(comparison->verdict);
    if (comparison->verdict == VERDICT_INCOMPARABLE) return arena_printf(arena, "%s: %s", verdict, comparison->reason);
    if (!comparison->pairs) return "same code";
    double change = 100 * (comparison->ratio - 1);
    int decimals = fabs(change) < 2 ? 2 : fabs(change) < 100 ? 1 : 0;
    const char *numbers = arena_printf(arena, "%+.*f%% [%+.*f, %+.*f] %s", decimals, change, decimals,
                                       100 * (comparison->low - 1), decimals, 100 * (comparison->high - 1), verdict);
    if (verdict_is_change(comparison->verdict) || comparison->detectable <= 0) return numbers;
    return arena_printf(arena, "%s (would see %s%%)", numbers, format_number(arena, 100 * comparison->detectable));
}

static void put_comparison(struct arena *arena, const struct table *table, const struct case_result *result) {
    static const enum colour colours[VERDICT_COUNT] = {[VERDICT_SLOWER] = RED,
                                                       [VERDICT_FASTER] = GREEN,
                                                       [VERDICT_INCONCLUSIVE] = YELLOW,
                                                       [VERDICT_INCOMPARABLE] = YELLOW};
    const struct comparison *comparison = result->comparison;
    if (!comparison)
        terminal_put(table->stream, DIM, "no anchor");
    else
        terminal_put(table->stream, colours[comparison->verdict],
                     comparison->reason ? verdict_name(comparison->verdict) : comparison_describe(arena, comparison));
    if (comparison && comparison->change_kind)
        fprintf(table->stream, ", %s since %.12s", comparison->change_kind, comparison->change_from);
}

static void put_lines(struct arena *arena, const struct table *table, enum colour colour, const char *text) {
    struct strings lines = strings_split(arena, text, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        terminal_put(table->stream, colour, arena_printf(arena, "    %s", lines.items[i]));
        fputc('\n', table->stream);
    }
}

static void put_details(struct arena *arena, const struct table *table, const struct case_result *result) {
    struct strings usual = STRINGS(arena, "time", "gflops", "bandwidth", "build_time", "code_size");
    const char *name = NULL;
    json_t *reason = NULL;
    if (result->message) put_lines(arena, table, PLAIN, result->message);
    if (result->comparison && result->comparison->reason) put_lines(arena, table, PLAIN, result->comparison->reason);
    if (result->baseline && result->baseline->reason)
        put_lines(arena, table, DIM, arena_printf(arena, "no baseline: %s", result->baseline->reason));
    for (const struct metric *metric = result->metrics; metric < result->metrics + result->metric_count; metric++) {
        if (strings_contain(usual, metric->name)) continue;
        const char *value = text_equal(metric->unit, "s") ? clock_format_duration(arena, metric->value)
                                                          : format_number(arena, metric->value);
        put_lines(arena, table, PLAIN, arena_printf(arena, "%s: %s a call", metric->name, value));
    }
    json_object_foreach(result->absent, name, reason)
        put_lines(arena, table, DIM, arena_printf(arena, "%s: not counted: %s", name, json_string_value(reason)));
    for (size_t i = 0; i < result->notes.count; i++)
        put_lines(arena, table, DIM, arena_printf(arena, "note: %s", result->notes.items[i]));
}

void table_print_row(const struct table *table, const struct case_result *result) {
    struct arena arena = {0};
    put_id(table, PLAIN, result->id);
    put_numbers(&arena, table, result);
    fputs("  ", table->stream);
    bool unchecked = result->status == CASE_OK && !result->checked;
    const char *status = unchecked ? "unchecked" : case_status_name(result->status);
    terminal_put(table->stream,
                 case_status_is_failure(result->status) ? RED
                 : result->checked                      ? GREEN
                                                        : YELLOW,
                 status);
    if (result->comparison || result->unanchored) {
        fprintf(table->stream, "%*s", STATUS_WIDTH + 2 - (int)strlen(status), "");
        put_comparison(&arena, table, result);
    }
    fputc('\n', table->stream);
    put_details(&arena, table, result);
    fflush(table->stream);
    arena_free(&arena);
}
