#include "harness/workflow/history.h"

#include "harness/workflow/anchored.h"
#include "reporters/console.h"
#include "results/store.h"

struct history {
    struct session *session;
    const char *branch;
    struct strings commits;
    bool again;
    struct strings changes; /* a line for each */
    size_t measured, known; /* commits */
};

static bool drop_measured(struct revision *revision, struct error *err) {
    const struct run_options *options = &revision->session->options;
    struct store *store = NULL;
    struct strings ids = {0};
    struct map known = {0};
    bool ok =
        store_open(&store, options->data, err) && store_measured_cases(store, revision->arena, &ids, options->project,
                                                                       options->machine, revision->commit.id, err);
    store_close(store);
    for (size_t i = 0; i < ids.count; i++) map_put(revision->arena, &known, ids.items[i], revision);
    size_t kept = 0;
    for (size_t i = 0; i < revision->task_count; i++)
        if (!map_get(&known, revision->tasks[i].bench->id)) revision->tasks[kept++] = revision->tasks[i];
    revision->task_count = kept;
    return ok;
}

static bool all_skipped(const struct run *run) {
    for (size_t i = 0; i < run->case_count; i++)
        if (run->cases[i].status != CASE_SKIPPED) return false;
    return true;
}

static bool measure_commit(struct arena *arena, struct history *history, struct run *run, size_t index,
                           struct error *err) {
    struct session *session = history->session;
    struct revision *revision = arena_alloc(arena, 1, sizeof *revision);
    if (!revision_open(revision, arena, session, session->suites, history->commits.items[index], err)) return false;
    bool has_cases = revision->task_count > 0;
    if (!history->again && !drop_measured(revision, err)) return false;
    history->known += has_cases && !revision->task_count;
    if (!revision->task_count && !revision->missing.count) return true;

    FILE *stream = report_stream(&session->options.report);
    const char *label = arena_printf(arena, "commit %zu/%zu", index + 1, history->commits.count);
    fprintf(stream, "%s  %.12s  %s\n", label, revision->commit.id, revision->commit.subject);
    for (size_t i = 0; i < revision->missing.count; i++)
        fprintf(stream, "  not measured: %s\n", revision->missing.items[i]);
    session->failed |= session->options.strict && revision->missing.count;
    if (!revision->task_count) return true;
    history->measured++;
    revision->commit.branch = history->branch;
    progress_plan(&session->progress, label, revision->task_count,
                  revision->task_count * (history->commits.count - index - 1), session->options.time);
    return anchored_measure(run, revision, true, err);
}

static const char *place_of(struct arena *arena, const struct comparison *comparison, const struct run_commit *commit) {
    const char *range = arena_printf(arena, "%.12s..%.12s", comparison->change_from, commit->id);
    if (text_equal(comparison->change_kind, "drift")) return arena_printf(arena, "as drift over %s", range);
    if (text_equal(comparison->change_kind, "suite"))
        return arena_printf(arena, "within %s, or by the edit of the suite", range);
    if (!commit->parents.count || !text_equal(comparison->change_from, commit->parents.items[0]))
        return arena_printf(arena, "within %s", range);
    return arena_printf(arena, "at %.12s %s", commit->id, commit->subject);
}

static void note_changes(struct history *history, const struct run *run) {
    struct arena *arena = history->session->arena;
    for (size_t i = 0; i < run->case_count; i++) {
        const struct comparison *comparison = run->cases[i].comparison;
        if (!comparison || !comparison->change_kind) continue;
        strings_push(arena, &history->changes,
                     arena_printf(arena, "%s: %s %s", run->cases[i].id, comparison_describe(arena, comparison),
                                  place_of(arena, comparison, &run->commit)));
    }
}

/* The machine is taken for one commit at a time, so that a long history lets other runs through. */
static bool visit(struct history *history, size_t index, struct error *err) {
    struct arena arena = {0};
    struct run run = {0};
    if (!session_take_turn(history->session, err)) return false;
    bool ok = measure_commit(&arena, history, &run, index, err);
    session_end_turn(history->session);
    note_changes(history, &run);
    /* Skipped cases are tried again each time, and would otherwise add a run each time. */
    if (!all_skipped(&run)) ok = run_report(history->session, &run, ok, err);
    if (run.case_count) fputc('\n', report_stream(&history->session->options.report));
    arena_free(&arena);
    return ok;
}

static bool list_commits(struct history *history, const char *range, struct error *err) {
    struct arena *arena = history->session->arena;
    const char *root = history->session->root, *from = NULL, *to = NULL;
    if (!session_needs_repository(history->session, err) || !git_split_range(arena, &from, &to, range, err))
        return false;
    history->branch = git_branch(arena, root, to);
    return git_resolve(arena, &from, root, from, err) && git_resolve(arena, &to, root, to, err) &&
           git_first_parents(arena, &history->commits, root, from, to, err);
}

bool history_run(struct session *session, const char *range, bool again, struct error *err) {
    struct history history = {.session = session, .again = again};
    struct report_options *report = &session->options.report;
    if (!list_commits(&history, range, err)) return false;
    /* A collector that is down must not stop the measuring; the spool keeps the runs. */
    report->upload_may_wait = true;
    for (size_t i = 0; i < history.commits.count; i++)
        if (!visit(&history, i, err)) return false;
    if (history.commits.count && !history.measured && !history.known)
        return session->options.filters.count && suites_check(session->suites, err)
                   ? fail_no_match(session->options.filters, err)
                   : fail(err, ERR_INPUT, "no commit of %s has a suite that can be loaded", range);
    fprintf(report_stream(report), "%zu commits in %s: %zu measured now, %zu before\n", history.commits.count, range,
            history.measured, history.known);
    for (size_t i = 0; i < history.changes.count; i++)
        fprintf(report_stream(report), "  %s\n", history.changes.items[i]);
    return reporters_flush(report, err);
}
