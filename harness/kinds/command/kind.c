/* Kind "command": any program, timed whole or by the metrics that it prints. */
#include "harness/kinds/command/launch.h"
#include "harness/measure/visits.h"
#include "harness/suite/scope.h"
#include "results/runfile/readings.h"

#include <math.h>
#include <regex.h>
#include <stdlib.h>

enum { MOST_METRICS = 32, LONGEST_PATTERN = 1000, QUOTED_OUTPUT = 600 };

struct pattern {
    const char *text;
    regex_t compiled;
};

struct printed_metric {
    const char *name, *unit;
    bool higher_is_better;
    struct pattern pattern;
};

struct reading {
    struct pattern expect; /* its text is NULL if nothing is expected */
    struct printed_metric *metrics;
    size_t metric_count;
};

static void release(void *compiled) {
    regfree(compiled);
}

static bool read_pattern(const struct scope *scope, struct pattern *pattern, const struct toml_node *node,
                         struct error *err) {
    char why[128];
    if (!read_text(scope, &pattern->text, node, err)) return false;
    if (!*pattern->text || strlen(pattern->text) > LONGEST_PATTERN)
        return toml_fail(err, node, "%s must have 1 to %d characters", node->key, LONGEST_PATTERN);
    if (strstr(pattern->text, "\\d")) {
        toml_set_error(err, node, "%s is a POSIX extended regular expression, which has no \\d", node->key);
        return fail_hint(err, "write [0-9]");
    }
    int problem = regcomp(&pattern->compiled, pattern->text, REG_EXTENDED | REG_NEWLINE);
    if (!problem) return arena_own(scope->arena, &pattern->compiled, release) != NULL;
    regerror(problem, &pattern->compiled, why, sizeof why);
    return toml_fail(err, node, "%s: %s", node->key, why);
}

static bool read_metric(const struct scope *scope, struct printed_metric *metric, const struct toml_node *table,
                        struct error *err) {
    struct arena *arena = scope->arena;
    const struct toml_node *pattern = toml_get(table, "pattern"), *better = toml_get(table, "better");
    size_t direction = 0;
    if (!toml_check_keys(table, STRINGS(arena, "name", "pattern", "unit", "better"), err) ||
        !read_plain(&metric->name, toml_get(table, "name"), err) ||
        !read_plain(&metric->unit, toml_get(table, "unit"), err) ||
        !read_choice(scope, &direction, better, STRINGS(arena, "lower", "higher"), err))
        return false;
    if (!metric->name || !metric->unit || !pattern)
        return toml_fail(err, table, "a metric needs a name, a pattern and a unit");
    bool is_time = unit_seconds(metric->unit) > 0;
    if (!better && !is_time)
        return toml_fail(err, table, "metric %s needs better = \"lower\" or \"higher\"", metric->name);
    if (text_equal(metric->name, "time") && (!is_time || direction))
        return toml_fail(err, table, "time must be in a unit of time, such as \"ms\", and lower is better");
    metric->higher_is_better = direction;
    return read_pattern(scope, &metric->pattern, pattern, err) &&
           (metric->pattern.compiled.re_nsub > 0 ||
            toml_fail(err, pattern, "the pattern needs (parentheses) around the number"));
}

static bool read_keys(const struct scope *scope, struct function *function, struct error *err) {
    const struct toml_node *list = scope_get(scope, "metrics"), *expect = scope_get(scope, "expect");
    struct reading *reading = arena_alloc(scope->arena, 1, sizeof *reading);
    struct strings taken = STRINGS(scope->arena, "build_time", "code_size");
    if (scope_get(scope, "flops")) strings_push(scope->arena, &taken, "gflops");
    if (scope_get(scope, "bytes")) strings_push(scope->arena, &taken, "bandwidth");
    function->details = reading;
    reading->metric_count = toml_list_count(list);
    if (reading->metric_count > MOST_METRICS) return toml_fail(err, list, "more than %d metrics", MOST_METRICS);
    reading->metrics = arena_alloc(scope->arena, reading->metric_count, sizeof *reading->metrics);
    for (size_t i = 0; i < reading->metric_count; i++) {
        struct printed_metric *metric = &reading->metrics[i];
        if (!read_metric(scope, metric, toml_list_item(list, i), err)) return false;
        if (strings_contain(taken, metric->name)) return toml_fail(err, list, "the name %s is taken", metric->name);
        strings_push(scope->arena, &taken, metric->name);
    }
    return launch_read(scope, function, err) && (!expect || read_pattern(scope, &reading->expect, expect, err));
}

static bool fail_unmatched(struct error *err, enum error_kind kind, const struct pattern *pattern, const char *output) {
    size_t length = strlen(output), skipped = length > QUOTED_OUTPUT ? length - QUOTED_OUTPUT : 0;
    return fail(err, kind, "nothing that it printed matches %s%s%s", pattern->text,
                *output ? "; its output ends:\n" : "", output + skipped);
}

/* Each line that matches is one reading, and their median is the process's. */
static bool add_printed(struct visit *visit, const struct printed_metric *metric, struct strings lines,
                        const char *output, struct error *err) {
    double *values = NULL, seconds = unit_seconds(metric->unit);
    size_t count = 0;
    for (size_t i = 0; i < lines.count; i++) {
        regmatch_t match[2];
        if (regexec(&metric->pattern.compiled, lines.items[i], 2, match, 0) != 0 || match[1].rm_so < 0) continue;
        char *end = NULL, *number = text_trim(arena_strndup(visit->arena, lines.items[i] + match[1].rm_so,
                                                            (size_t)(match[1].rm_eo - match[1].rm_so)));
        double value = strtod(number, &end);
        if (end == number || *end || !isfinite(value) || (seconds > 0 && value <= 0))
            return fail(err, ERR_FAILED, "it printed \"%s\" for %s, which is no %s", number, metric->name,
                        seconds > 0 ? "time above 0" : "number");
        *ARENA_PUSH(visit->arena, values, count) = seconds > 0 ? value * seconds : value;
    }
    if (!count) return fail_unmatched(err, ERR_FAILED, &metric->pattern, output);
    case_add_metric(visit->arena, &visit->result, metric->name, seconds > 0 ? "s" : metric->unit, values, count)
        ->higher_is_better = metric->higher_is_better;
    return true;
}

static bool read_output(struct visit *visit, const struct reading *reading, struct error *err) {
    char *output = NULL;
    size_t length = 0;
    if (!launch_take_file(visit, &output, &length, "stdout", err)) return false;
    for (size_t i = 0; i < length; i++)
        if (!output[i]) output[i] = ' ';
    output = text_replace(visit->arena, output, "\r\n", "\n");
    visit->result.checked = reading->expect.text != NULL;
    if (reading->expect.text && regexec(&reading->expect.compiled, output, 0, NULL, 0) != 0)
        return fail_unmatched(err, ERR_WRONG, &reading->expect, output);
    struct strings lines = reading->metric_count ? strings_split(visit->arena, output, "\n") : (struct strings){0};
    for (size_t i = 0; i < reading->metric_count; i++)
        if (!add_printed(visit, &reading->metrics[i], lines, output, err)) return false;
    return true;
}

static bool visit_program(struct visit *visit, struct error *err) {
    const struct reading *reading = visit->side->function->details;
    bool reads = reading->expect.text || reading->metric_count;
    double seconds = 0;
    if (reads) visit->side->words = STRINGS(visit->arena, "stdout", MARK_OUT "/stdout");
    if (!launch_once(visit, &seconds, err) || (reads && !read_output(visit, reading, err))) return false;
    if (!case_metric(&visit->result, "time")) case_add_metric(visit->arena, &visit->result, "time", "s", &seconds, 1);
    return true;
}

const struct kind command_kind = {
    .name = "command",
    .keys = KEYS("command", "metrics", "expect"),
    .refused = KEYS(LAUNCH_REFUSED),
    .finds_code = true,
    .launches = true,
    .read = read_keys,
    .gather = launch_gather,
    .visit = visit_program,
};
