/* --junit: a test for each row, which fails exactly where the gate does. */
#include "base/markup.h"
#include "reporters/report.h"

/* The child of the testcase element, or NULL for one that passed. */
static const char *element_of(enum standing standing, bool strict) {
    if (standing == STANDING_FAILED) return "error";
    if (standing_fails(standing, strict)) return "failure";
    return standing_fails(standing, true) ? "skipped" : NULL;
}

static size_t count_of(const struct report *report, const char *element) {
    size_t count = 0;
    for (enum standing i = STANDING_FAILED; i < STANDING_COUNT; i++) {
        const char *own = element_of(i, report->strict);
        if (own && text_equal(own, element)) count += report->counts[i];
    }
    return count;
}

/* Forges match tests between runs by class and name, and drop repeats, so both are unique and do not vary. */
static void put_test(struct text *out, const struct report *report, const struct report_row *row) {
    SCRATCH_ARENA(arena);
    const char *name = row->result->id, *element = element_of(row->standing, report->strict);
    const char *class = report->machines.count > 1 ? row->machine : report->run->project;
    const char *line = markup_text(&arena, row_describe(&arena, row));
    const char *cause = row_cause(&arena, row);
    struct strings details = strings_concat(&arena, STRINGS(&arena, *cause ? cause : NULL), row_remarks(&arena, row));
    const char *remarks = markup_text(&arena, strings_join(&arena, details, "\n"));
    text_printf(out, "<testcase classname=\"%s\" name=\"%s\">", markup_text(&arena, class), markup_text(&arena, name));
    if (element) text_printf(out, "<%s message=\"%s\">", element, line);
    text_printf(out, "%s%s%s%s</%s></testcase>\n", element ? "" : "<system-out>", line, *remarks ? "\n" : "", remarks,
                element ? element : "system-out");
}

const char *report_junit(const struct report *report) {
    struct text out = {0};
    const char *totals = arena_printf(report->arena, "tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"",
                                      report->row_count + report->interrupted, count_of(report, "failure"),
                                      count_of(report, "error") + report->interrupted);
    text_printf(&out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n"
                "<testsuite name=\"benchmarks\" %s skipped=\"%zu\">\n",
                totals, totals, count_of(report, "skipped"));
    if (report->interrupted)
        text_printf(&out, "<testcase classname=\"plumbline\" name=\"the run is complete\">"
                          "<error message=\"stopped early\"/></testcase>\n");
    for (size_t i = 0; i < report->row_count; i++) put_test(&out, report, &report->rows[i]);
    text_printf(&out, "</testsuite>\n</testsuites>\n");
    return text_finish(&out, report->arena);
}
