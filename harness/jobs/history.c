#include "harness/jobs/history.h"

#include "harness/jobs/anchored.h"
#include "reporters/console.h"
#include "results/store/store.h"
#include "results/verdict/wording.h"
#include "targets/hardware.h"

bool history_open(struct arena *arena, struct history *history, const struct session *session, const char *range,
                  struct error *err) {
    const char *root = session->root, *from = NULL, *to = NULL;
    if (!session_needs_repository(session, err) || !git_split_range(arena, &from, &to, range, err)) return false;
    *history = (struct history){session, range, .branch = git_branch(arena, root, to)};
    return git_resolve(arena, &history->from, root, from, err) && git_resolve(arena, &history->to, root, to, err) &&
           git_first_parents(arena, &history->commits, root, history->from, history->to, err);
}

bool history_known(struct arena *arena, struct strings *ids, const struct session *session, const char *machine,
                   const char *commit, struct error *err) {
    struct store *store = NULL;
    bool ok = store_open(&store, session->options.data, err) &&
              store_measured_cases(store, arena, ids, session->options.project, machine, commit, err);
    store_close(store);
    return ok;
}

static void drop_known(struct revision *revision, struct strings ids) {
    struct map known = {0};
    for (size_t i = 0; i < ids.count; i++) map_put(revision->arena, &known, ids.items[i], revision);
    size_t kept = 0;
    for (size_t i = 0; i < revision->task_count; i++)
        if (!map_get(&known, revision->tasks[i].bench->id)) revision->tasks[kept++] = revision->tasks[i];
    revision->task_count = kept;
}

static bool all_skipped(const struct run *run) {
    for (size_t i = 0; i < run->case_count; i++)
        if (run->cases[i].status != CASE_SKIPPED) return false;
    return true;
}

/* A generator may be installed tomorrow; a CPU feature will not. */
static bool could_add_more(const struct revision *revision, const struct run *run) {
    struct error lacking;
    for (size_t i = 0; i < run->case_count; i++)
        if (run->cases[i].status == CASE_SKIPPED &&
            hardware_meets(revision->session->lab.offers, revision->tasks[i].bench->needs, &lacking))
            return true;
    return false;
}

static bool measure_commit(struct arena *arena, struct session *session, struct history_visit *visit, struct run *run,
                           struct error *err) {
    struct revision *revision = arena_alloc(arena, 1, sizeof *revision);
    if (!revision_open(revision, arena, session, session->suites, visit->commit, err)) return false;
    visit->has_cases = revision->task_count > 0;
    drop_known(revision, visit->known);
    visit->measured = revision->task_count > 0;
    visit->complete = !revision->missing.count || !session->options.strict;
    if (!revision->task_count && !revision->missing.count) return true;

    FILE *stream = report_stream(&session->options.report);
    const char *label = arena_printf(arena, "commit %zu/%zu", visit->index + 1, visit->count);
    fprintf(stream, "%s  %.12s  %s\n", label, revision->commit.id, revision->commit.subject);
    for (size_t i = 0; i < revision->missing.count; i++)
        fprintf(stream, "  not measured: %s\n", revision->missing.items[i]);
    session->failed |= session->options.strict && revision->missing.count;
    if (!revision->task_count) return true;
    revision->commit.branch = visit->branch;
    progress_plan(&session->progress, label, revision->task_count, revision->task_count * visit->later,
                  session->options.time);
    bool ok = anchored_measure(run, revision, true, err);
    visit->complete &= !could_add_more(revision, run);
    return ok;
}

/* The machine is taken for one commit at a time, so that a long history lets other runs through. */
bool history_visit(struct arena *arena, struct session *session, struct history_visit *visit, struct run *run,
                   struct error *err) {
    *run = (struct run){0};
    if (!session_take_turn(session, err)) return false;
    bool ok = measure_commit(arena, session, visit, run, err);
    session_end_turn(session);
    /* Skipped cases are tried again each time, and would otherwise add a run each time. */
    if (!all_skipped(run)) ok = run_report(session, run, ok, err);
    if (run->case_count) fputc('\n', report_stream(&session->options.report));
    return ok;
}

static const char *place_of(struct arena *arena, struct attribution attribution, const struct run_commit *commit) {
    const char *range = arena_printf(arena, "%.12s..%.12s", attribution.from, commit->id);
    if (attribution.kind == ATTRIBUTED_DRIFT) return arena_printf(arena, "as drift over %s", range);
    if (attribution.kind == ATTRIBUTED_SUITE)
        return arena_printf(arena, "within %s, or by the edit of the suite", range);
    if (!commit->parents.count || !text_equal(attribution.from, commit->parents.items[0]))
        return arena_printf(arena, "within %s", range);
    return arena_printf(arena, "at %.12s %s", commit->id, commit->subject);
}

struct strings history_changes(struct arena *arena, const struct run *run) {
    struct strings lines = {0};
    for (size_t i = 0; i < run->case_count; i++) {
        const struct comparison *comparison = run->cases[i].comparison;
        if (!run->cases[i].attribution.kind) continue;
        strings_push(arena, &lines,
                     arena_printf(arena, "%s: %s %s", run->cases[i].id, comparison_describe(arena, comparison),
                                  place_of(arena, run->cases[i].attribution, &run->commit)));
    }
    return lines;
}

bool history_sum_up(struct arena *arena, const char **text, const struct history *history,
                    const struct history_tally *tally, struct error *err) {
    const struct session *session = history->session;
    if (history->commits.count && !tally->measured && !tally->known)
        return session->options.filters.count && suites_check(session->suites, err)
                   ? fail_no_match(session->options.filters, err)
                   : fail(err, ERR_INPUT, "no commit of %s has a suite that can be loaded", history->range);
    struct text lines = {0};
    text_printf(&lines, "%zu commits in %s: %zu measured now, %zu before\n", history->commits.count, history->range,
                tally->measured, tally->known);
    for (size_t i = 0; i < history->commits.count; i++)
        for (size_t j = 0; j < tally->changes[i].count; j++) text_printf(&lines, "  %s\n", tally->changes[i].items[j]);
    *text = text_finish(&lines, arena);
    return true;
}

static bool visit_here(struct session *session, const struct history *history, struct history_tally *tally,
                       size_t index, bool again, struct error *err) {
    struct arena arena = {0};
    struct run run = {0};
    struct history_visit visit = {history->commits.items[index], history->branch, index, history->commits.count,
                                  .later = history->commits.count - index - 1};
    bool ok = (again || history_known(&arena, &visit.known, session, session->options.machine, visit.commit, err)) &&
              history_visit(&arena, session, &visit, &run, err);
    tally->measured += visit.measured;
    tally->known += visit.has_cases && !visit.measured;
    tally->changes[index] = history_changes(session->arena, &run);
    arena_free(&arena);
    return ok;
}

bool history_run(struct session *session, const char *range, bool again, struct error *err) {
    struct history history;
    struct report_options *report = &session->options.report;
    const char *summary = "";
    if (!history_open(session->arena, &history, session, range, err)) return false;
    struct history_tally tally = {.changes =
                                      arena_alloc(session->arena, history.commits.count + 1, sizeof *tally.changes)};
    /* A collector that is down must not stop the measuring; the spool keeps the runs. */
    report->upload_may_wait = true;
    for (size_t i = 0; i < history.commits.count; i++)
        if (!visit_here(session, &history, &tally, i, again, err)) return false;
    if (!history_sum_up(session->arena, &summary, &history, &tally, err)) return false;
    fputs(summary, report_stream(report));
    return reporters_flush(report, err);
}
