/* A run, a comparison or a bisection: one request for each machine, less what an earlier try has done. */
#include "base/map.h"
#include "harness/remote/parts.h"
#include "results/runfile/read.h"

/* The runs of all tries as one, or NULL. */
static bool merge_runs(struct arena *arena, json_t **whole, const struct assignment *assignment, struct error *err) {
    const struct dispatch *dispatch = assignment->dispatch;
    struct strings texts;
    struct map seen = {0};
    json_t *cases = json_own(arena, json_array());
    bool is_finished = false;
    *whole = NULL;
    if (!journal_read(arena, &texts, &dispatch->journal, assignment->machine, err)) return false;
    for (size_t i = 0; i < texts.count; i++) {
        json_t *run = NULL;
        if (!json_parse(arena, &run, texts.items[i], strlen(texts.items[i]), dispatch->journal.folder, err))
            return false;
        for (size_t j = 0; j < json_array_size(json_object_get(run, "cases")); j++) {
            json_t *result = json_array_get(json_object_get(run, "cases"), j);
            if (!map_get(&seen, json_get_text(result, "id"))) json_array_append(cases, result);
            map_put(arena, &seen, json_get_text(result, "id"), result);
        }
        if (!is_finished) *whole = run;
        is_finished = !json_object_get(*whole, "interrupted");
    }
    if (texts.count < 2) return true;
    json_object_set(*whole, "cases", cases);
    json_set_text(*whole, "id", arena_printf(arena, "%s-whole", json_get_text(*whole, "id")));
    if (!dispatch->session->options.filters.count) json_object_del(*whole, "partial");
    return true;
}

/* `known` gets the cases that have been measured. */
static bool recall(struct assignment *assignment, bool *is_finished, json_t **known, struct error *err) {
    struct arena *arena = &assignment->arena;
    json_t *whole = NULL;
    if (!merge_runs(arena, &whole, assignment, err)) return false;
    const json_t *cases = json_object_get(whole, "cases");
    *known = json_own(arena, json_array());
    for (size_t i = 0; i < json_array_size(cases); i++)
        json_array_append(*known, json_object_get(json_array_get(cases, i), "id"));
    *is_finished = whole && !json_object_get(whole, "interrupted");
    if (json_get_text(whole, "last_line")) assignment->last_line = json_get_text(whole, "last_line");
    return true;
}

static void tell_kept(struct assignment *assignment, bool is_finished, const json_t *known) {
    struct arena *arena = &assignment->arena;
    size_t count = json_array_size(known);
    const char *what = !is_finished ? arena_printf(arena, "%zu case%s", count, count == 1 ? "" : "s") : "its result";
    if (is_finished || count)
        assignment_print(assignment, report_stream(&assignment->dispatch->session->options.report),
                         arena_printf(arena, "Kept %s from the last try of this command; --again starts afresh", what));
}

static bool ask(struct stint *stint, json_t *known, struct error *err) {
    struct assignment *assignment = stint->assignment;
    struct dispatch *dispatch = assignment->dispatch;
    json_t *request = json_pack("{sO}", "known", known);
    json_object_update(request, dispatch->request);
    if (!stint_call(stint, request, NULL, err)) return false;
    if (dispatch->order.kind != ORDER_BISECT) return true;
    json_t *outcome = json_own(&assignment->arena, json_pack("{ss?}", "last_line", assignment->last_line));
    return journal_write(&dispatch->journal, assignment->machine, "outcome", json_format(&assignment->arena, outcome),
                         err);
}

bool single_carry_out(struct assignment *assignment, struct error *err) {
    struct stint stint;
    json_t *known = NULL;
    bool is_finished = false;
    if (!recall(assignment, &is_finished, &known, err)) return false;
    if (is_finished) {
        tell_kept(assignment, is_finished, known);
        return true;
    }
    if (!stint_build_ahead(assignment, 0, assignment->dispatch->builds, err)) return false;
    /* The machine may have held more. */
    bool ok =
        stint_open(&stint, assignment, LAUNCH_TO_MEASURE, 0, err) && recall(assignment, &is_finished, &known, err);
    if (ok) tell_kept(assignment, is_finished, known);
    return stint_close(&stint, ok && (is_finished || (stint_begin(&stint, err) && ask(&stint, known, err))), err);
}

/* A machine that does not see the change says nothing against one that does. */
static void conclude_bisection(struct dispatch *dispatch, struct assignment *assignments) {
    const char *found = NULL;
    bool agree = true;
    for (size_t i = 0; i < dispatch->order.machines.count; i++) {
        const char *line = assignments[i].last_line;
        if (!assignments[i].is_done || !line || strstr(line, "..")) continue;
        agree &= !found || text_equal(found, line);
        found = line;
    }
    dispatch->session->failed = !found || !agree;
    if (dispatch->order.machines.count == 1) return;
    if (!agree) puts("The machines name different commits.");
    puts(dispatch->session->failed ? json_get_text(dispatch->request, "range") : found);
}

bool single_conclude(struct dispatch *dispatch, struct assignment *assignments, struct error *err) {
    struct session *session = dispatch->session;
    struct arena *arena = session->arena;
    struct strings texts = {0};
    struct run *runs = NULL;
    size_t count = 0;
    bool is_whole = true;
    if (dispatch->order.kind == ORDER_BISECT) conclude_bisection(dispatch, assignments);
    for (size_t i = 0; dispatch->order.kind != ORDER_BISECT && i < dispatch->order.machines.count; i++) {
        json_t *whole = NULL;
        is_whole &= assignments[i].is_done;
        if (!merge_runs(arena, &whole, &assignments[i], err)) return false;
        if (!whole && assignments[i].is_done)
            return fail(err, ERR_SYSTEM, "the run of %s is gone from %s", assignments[i].machine->name,
                        dispatch->journal.folder);
        if (!whole) continue;
        const char *text = json_format(arena, whole);
        strings_push(arena, &texts, text);
        if (!run_parse(arena, ARENA_PUSH(arena, runs, count), text, strlen(text), err)) return false;
    }
    if (!count) return true;
    struct report report = report_of_runs(arena, runs, count, session->options.strict);
    report.interrupted |= !is_whole;
    session->failed |= report_fails(&report);
    if (dispatch->order.machines.count > 1)
        fprintf(report_stream(&session->options.report), "%s\n", report_headline(&report));
    return reporters_write_files(&session->options.report, &report, runs, strings_join(arena, texts, ""), err);
}
