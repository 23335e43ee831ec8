/* The table of results: a line for each metric of each case, as in RFC 4180. --csv writes it for one commit, and
 * `bench-report export --csv` for many runs, with more columns. A number that was not measured is an empty field.
 * Text is always quoted and a number never, which is how the Python package tells them apart. */
#include "reporters/csv.h"

#include "reporters/report.h"
#include "results/verdict/roles.h"

#include <math.h>

static const char HEADER[] = "project,machine,commit,case,status,metric,value,unit,better,samples,"
                             "verdict,ratio,low,high,base_commit,waiver,notes,"
                             "baseline,baseline_verdict,baseline_ratio,baseline_low,baseline_high";
static const char RANK_HEADER[] = ",rank_group,rank_place,rank_ratio,rank_low,rank_high,rank_tie";
static const char CAUSE_HEADER[] = ",layout_only,cause,function,explanation";
static const char RUN_HEADER[] = ",run,started,branch,dirty,committed,depth,kernel,checked,emulated,role";

/* A spreadsheet would run text that starts like a formula, quoted or not. An apostrophe keeps it text. Text that has
 * such apostrophes already gets one more, so that a reader can always take the first away. */
static void put_text(struct text *out, struct arena *arena, const char *text) {
    text = text_clean(arena, text ? text : "");
    const char *first = text + strspn(text, "' \t\n");
    if (*text) text_printf(out, "\"%s", *first && strchr("=+-@", *first) ? "'" : "");
    for (const char *at = text; *at; at++) text_append(out, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    text_printf(out, "%s,", *text ? "\"" : "");
}

static void put_number(struct text *out, double number) {
    if (!isnan(number)) text_printf(out, "%.15g", number);
    text_append(out, ",", 1);
}

static void put_flag(struct text *out, struct arena *arena, bool is_known, bool flag) {
    put_text(out, arena, !is_known ? NULL : flag ? "true" : "false");
}

static void end_line(struct text *out) {
    out->length--; /* the last comma */
    text_printf(out, "\r\n");
}

/* As in the run file, ratios are the metric's own. */
static void put_comparison(struct text *out, struct arena *arena, const struct comparison *comparison) {
    struct comparison own = {.ratio = NAN};
    if (comparison && comparison_has_ratio(comparison)) own = comparison_converted(*comparison);
    put_text(out, arena, comparison ? verdict_name(comparison->verdict) : NULL);
    put_number(out, own.ratio);
    put_number(out, own.low > 0 ? own.low : NAN);
    put_number(out, own.low > 0 ? own.high : NAN);
}

/* The columns from `verdict` to `waiver`, on the line of a metric that has a gate. */
static void put_growth(struct text *out, struct arena *arena, const struct growth *growth) {
    put_text(out, arena, gate_verdict_name(growth->verdict));
    put_number(out, growth->ratio > 0 ? growth->ratio : NAN);
    put_number(out, NAN);
    put_number(out, NAN);
    put_text(out, arena, growth->base_commit);
    put_text(out, arena, growth->waiver);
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
    put_flag(out, arena, comparison && verdict_is_change(comparison->verdict), comparison && comparison->layout_only);
    put_text(out, arena, explanation ? cause_name(explanation->cause) : NULL);
    put_text(out, arena, explanation ? explanation->function : NULL);
    put_text(out, arena, explanation_describe(arena, explanation));
}

static const char *notes_of(struct arena *arena, const struct report_row *row) {
    const struct comparison *comparison = row->result->comparison;
    struct strings notes = STRINGS(arena, comparison ? both_ratios_describe(arena, comparison) : NULL);
    return strings_join(arena, strings_concat(arena, row_remarks(arena, row), notes), "; ");
}

struct table {
    struct text out;
    const struct report *report;
    const struct strings *params; /* NULL unless it is a table of many runs */
};

/* What one line is about: a metric, or one that could not be measured, or neither. */
struct line {
    const struct metric *metric;
    const char *absent, *why_absent;
};

static void put_param(struct text *out, struct arena *arena, const json_t *value) {
    if (json_is_integer(value))
        text_printf(out, "%" JSON_INTEGER_FORMAT ",", json_integer_value(value));
    else if (json_is_real(value))
        put_number(out, json_real_value(value));
    else
        put_text(out, arena, json_string_value(value));
}

/* The id up to its first parameter. */
static const char *kernel_of(struct arena *arena, const char *id) {
    const char *equals = strchr(id, '='), *end = equals ? memrchr(id, '/', (size_t)(equals - id)) : NULL;
    return end ? arena_strndup(arena, id, (size_t)(end - id)) : id;
}

static void put_run(struct table *table, struct arena *arena, const struct case_result *result,
                    const struct metric *metric) {
    const struct run *run = table->report->run;
    struct text *out = &table->out;
    put_text(out, arena, run->id);
    put_text(out, arena, run->started);
    put_text(out, arena, run->commit.branch);
    put_flag(out, arena, run->commit.id, run->commit.dirty);
    put_text(out, arena, run->commit.time);
    put_number(out, run->commit.depth ? (double)run->commit.depth : NAN);
    put_text(out, arena, kernel_of(arena, result->id));
    put_flag(out, arena, true, result->checked);
    put_flag(out, arena, true, result->emulated);
    put_text(out, arena, metric ? metric_role_name(metric_role(run, result, metric)) : NULL);
    for (size_t i = 0; i < table->params->count; i++)
        put_param(out, arena, json_object_get(result->params, table->params->items[i]));
}

static void put_line(struct table *table, const struct report_row *row, struct line line) {
    SCRATCH_ARENA(arena);
    struct text *out = &table->out;
    const struct report *report = table->report;
    const struct case_result *result = row->result;
    const struct metric *metric = line.metric;
    bool is_first = metric == row->metric && !line.absent;
    const struct comparison *comparison = is_first ? result->comparison : NULL;
    const struct comparison *baseline = is_first ? result->baseline : NULL;
    put_text(out, &arena, report->run->project);
    put_text(out, &arena, row->machine);
    put_text(out, &arena, report->run->commit.id);
    put_text(out, &arena, result->id);
    put_text(out, &arena,
             row->standing == STANDING_VANISHED || row->gone_to ? standing_name(row->standing)
                                                                : case_status_name(result->status));
    put_text(out, &arena, metric ? metric->def.name : line.absent);
    put_number(out, metric ? metric->value : NAN);
    put_text(out, &arena, metric ? metric->def.unit : NULL);
    put_text(out, &arena, !metric ? NULL : metric->def.higher_is_better ? "higher" : "lower");
    put_number(out, metric && metric->sample_count ? (double)metric->sample_count : NAN);
    const struct growth *growth = metric && !comparison ? case_growth(result, metric->def.name) : NULL;
    if (growth) {
        put_growth(out, &arena, growth);
    } else {
        put_comparison(out, &arena, comparison);
        put_text(out, &arena, comparison ? comparison->base_commit : NULL);
        put_text(out, &arena, comparison ? result->waiver : NULL);
    }
    put_text(out, &arena, is_first ? notes_of(&arena, row) : line.why_absent);
    put_text(out, &arena, baseline ? baseline->base_case : NULL);
    put_comparison(out, &arena, baseline);
    if (table->params || report->has_ranks) put_rank(out, &arena, is_first ? result->rank : NULL);
    if (table->params || report->has_causes) put_cause(out, &arena, comparison);
    if (table->params) put_run(table, &arena, result, metric);
    end_line(out);
}

static void put_absent(struct table *table, const struct report_row *row) {
    const char *name = NULL;
    json_t *reason = NULL;
    json_object_foreach(row->result->absent, name, reason)
        put_line(table, row, (struct line){.absent = name, .why_absent = json_string_value(reason)});
}

static const char *finish_with_lines(struct table *table) {
    const struct report *report = table->report;
    for (const struct report_row *row = report->rows; row < report->rows + report->row_count; row++) {
        const struct metric *metrics = row->result->metrics;
        put_line(table, row, (struct line){.metric = row->metric});
        for (size_t i = 0; i < row->result->metric_count; i++)
            if (&metrics[i] != row->metric) put_line(table, row, (struct line){.metric = &metrics[i]});
        if (table->params) put_absent(table, row);
    }
    return text_finish(&table->out, report->arena);
}

const char *report_csv(const struct report *report) {
    struct table table = {.report = report};
    text_printf(&table.out, "%s%s%s\r\n", HEADER, report->has_ranks ? RANK_HEADER : "",
                report->has_causes ? CAUSE_HEADER : "");
    return finish_with_lines(&table);
}

const char *csv_header(struct arena *arena, struct strings params) {
    struct text out = {0};
    text_printf(&out, "%s%s%s%s,", HEADER, RANK_HEADER, CAUSE_HEADER, RUN_HEADER);
    for (size_t i = 0; i < params.count; i++) put_text(&out, arena, arena_printf(arena, "param_%s", params.items[i]));
    end_line(&out);
    return text_finish(&out, arena);
}

const char *csv_lines(struct arena *arena, const struct run *run, struct strings params) {
    struct report report = report_of_runs(arena, run, 1, false);
    return finish_with_lines(&(struct table){.report = &report, .params = &params});
}
