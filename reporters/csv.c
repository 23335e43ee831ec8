/* --csv: a line for each metric of each case, as in RFC 4180. A number that was not measured is an empty field. */
#include "reporters/report.h"

#include <math.h>

static const char HEADER[] = "project,machine,commit,case,status,metric,value,unit,better,samples,"
                             "verdict,ratio,low,high,base_commit,waiver,notes,"
                             "baseline,baseline_verdict,baseline_ratio,baseline_low,baseline_high";
static const char RANK_HEADER[] = ",rank_group,rank_place,rank_ratio,rank_low,rank_high,rank_tie";
static const char CAUSE_HEADER[] = ",layout_only,cause,function,explanation";

/* A spreadsheet would run text that starts like a formula, quoted or not. An apostrophe keeps it text. */
static void put_text(struct text *out, struct arena *arena, const char *text) {
    text = text_clean(arena, text ? text : "");
    const char *first = text + strspn(text, " \t\n");
    if (*text) text_printf(out, "\"%s", *first && strchr("=+-@", *first) ? "'" : "");
    for (const char *at = text; *at; at++) text_append(out, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    text_printf(out, "%s,", *text ? "\"" : "");
}

static void put_number(struct text *out, double number) {
    if (!isnan(number)) text_printf(out, "%.15g", number);
    text_append(out, ",", 1);
}

/* As in the run file, ratios are the metric's own. */
static void put_comparison(struct text *out, struct arena *arena, const struct comparison *comparison) {
    struct comparison own = {.ratio = NAN};
    if (comparison_has_ratio(comparison)) own = comparison_converted(*comparison);
    put_text(out, arena, comparison ? verdict_name(comparison->verdict) : NULL);
    put_number(out, own.ratio);
    put_number(out, own.low > 0 ? own.low : NAN);
    put_number(out, own.low > 0 ? own.high : NAN);
}

static void put_rank(struct text *out, struct arena *arena, const struct rank *rank) {
    put_text(out, arena, rank ? rank->group : NULL);
    put_number(out, rank ? (double)rank->place : NAN);
    put_number(out, rank ? rank->ratio : NAN);
    put_number(out, rank ? rank->low : NAN);
    put_number(out, rank ? rank->high : NAN);
    put_text(out, arena, rank ? tie_name(rank->tie) : NULL);
}

static void put_cause(struct text *out, struct arena *arena, const struct comparison *comparison) {
    const struct explanation *explanation = comparison ? comparison->explanation : NULL;
    bool is_change = comparison && verdict_is_change(comparison->verdict);
    put_text(out, arena, !is_change ? NULL : comparison->layout_only ? "true" : "false");
    put_text(out, arena, explanation ? cause_name(explanation->cause) : NULL);
    put_text(out, arena, explanation ? explanation->function : NULL);
    put_text(out, arena, explanation_describe(arena, explanation));
}

static const char *notes_of(struct arena *arena, const struct report_row *row) {
    const struct comparison *comparison = row->result->comparison;
    struct strings notes = STRINGS(arena, comparison ? both_ratios_describe(arena, comparison) : NULL);
    return strings_join(arena, strings_concat(arena, row_remarks(arena, row), notes), "; ");
}

static void put_line(struct text *out, const struct report *report, const struct report_row *row,
                     const struct metric *metric) {
    SCRATCH_ARENA(arena);
    const struct case_result *result = row->result;
    const struct comparison *comparison = metric == row->metric ? result->comparison : NULL;
    const struct comparison *baseline = metric == row->metric ? result->baseline : NULL;
    put_text(out, &arena, report->run->project);
    put_text(out, &arena, row->machine);
    put_text(out, &arena, report->run->commit.id);
    put_text(out, &arena, result->id);
    put_text(out, &arena, row->standing == STANDING_VANISHED ? "vanished" : case_status_name(result->status));
    put_text(out, &arena, metric ? metric->def.name : NULL);
    put_number(out, metric ? metric->value : NAN);
    put_text(out, &arena, metric ? metric->def.unit : NULL);
    put_text(out, &arena, !metric ? NULL : metric->def.higher_is_better ? "higher" : "lower");
    put_number(out, metric && metric->sample_count ? (double)metric->sample_count : NAN);
    put_comparison(out, &arena, comparison);
    put_text(out, &arena, comparison ? comparison->base_commit : NULL);
    put_text(out, &arena, comparison ? result->waiver : NULL);
    put_text(out, &arena, metric == row->metric ? notes_of(&arena, row) : NULL);
    put_text(out, &arena, baseline ? baseline->base_case : NULL);
    put_comparison(out, &arena, baseline);
    if (report->has_ranks) put_rank(out, &arena, metric == row->metric ? result->rank : NULL);
    if (report->has_causes) put_cause(out, &arena, comparison);
    out->length--; /* the last comma */
    text_printf(out, "\r\n");
}

const char *report_csv(const struct report *report) {
    struct text out = {0};
    text_printf(&out, "%s%s%s\r\n", HEADER, report->has_ranks ? RANK_HEADER : "",
                report->has_causes ? CAUSE_HEADER : "");
    for (const struct report_row *row = report->rows; row < report->rows + report->row_count; row++) {
        put_line(&out, report, row, row->metric);
        for (size_t i = 0; i < row->result->metric_count; i++)
            if (&row->result->metrics[i] != row->metric) put_line(&out, report, row, &row->result->metrics[i]);
    }
    return text_finish(&out, report->arena);
}
