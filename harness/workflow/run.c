#include "harness/workflow/run.h"

#include "base/clock.h"
#include "harness/measure/measure.h"
#include "reporters/console.h"
#include "targets/environment.h"

static struct run begin_run(const struct revision *revision) {
    struct arena *arena = revision->arena;
    const struct session *session = revision->session;
    struct environment environment = environment_read(arena, &session->lab.topology, "");
    const char *started = clock_format_utc(arena, time(NULL));
    const char *stamp = strings_join(arena, strings_split(arena, started, "-:"), "");
    return (struct run){
        .id = arena_printf(arena, "%s-%s", stamp, hash_random_hex(arena, 6)),
        .project = session->options.project,
        .machine = session->options.machine,
        .started = started,
        .version = PLUMBLINE_VERSION,
        .commit = revision->commit,
        .environment = environment_json(arena, &environment),
    };
}

static bool measure_task(struct arena *arena, struct case_result *result, struct session *session, struct task task,
                         struct error *err) {
    struct arena scratch = {0};
    struct subject subject;
    *result = result_begin(arena, task.bench);
    progress_begin_case(&session->progress, task.bench->id);
    bool ok = subject_build(&scratch, &subject, &session->lab, task.origin, task.bench, err);
    progress_doing(&session->progress, "measuring");
    ok = (ok && measure_alone(arena, result, &subject, &session->lab, session->options.time, err)) ||
         result_absorb(arena, result, err);
    if (ok) result_finish(arena, result, &subject);
    progress_end_case(&session->progress);
    arena_free(&scratch);
    return ok;
}

static struct table plan_table(const struct revision *revision) {
    struct table table = table_open(report_stream(&revision->session->options.report));
    for (size_t i = 0; i < revision->task_count; i++) {
        const struct bench_case *bench = revision->tasks[i].bench;
        table_fit(&table, bench->id);
        table.has_flops |= bench->flops > 0;
        table.has_bytes |= bench->bytes > 0;
    }
    return table;
}

bool run_measure(struct run *run, const struct revision *revision, struct error *err) {
    struct session *session = revision->session;
    struct table table = plan_table(revision);
    double start = clock_now();
    bool ok = true;
    *run = begin_run(revision);
    table_print_header(&table);
    for (size_t i = 0; ok && i < revision->task_count; i++) {
        struct case_result result;
        ok = measure_task(revision->arena, &result, session, revision->tasks[i], err);
        if (!ok) break;
        *ARENA_PUSH(revision->arena, run->cases, run->case_count) = result;
        table_print_row(&table, &result);
        session->failed |=
            case_status_is_failure(result.status) || (session->options.strict && result.status != CASE_OK);
    }
    run->interrupted = !ok;
    run->duration = clock_now() - start;
    return ok;
}

bool run_report(struct session *session, const struct run *run, bool measured, struct error *err) {
    struct error later;
    if (!run->case_count || reporters_write(&session->options.report, run, measured ? err : &later)) return measured;
    if (!measured && later.kind != ERR_INTERRUPTED) error_print(&later, stderr);
    return false;
}

bool run_working_tree(struct session *session, struct error *err) {
    struct revision revision;
    struct run run = {0};
    if (!session_take_turn(session, err)) return false;
    bool ok = revision_open(&revision, session->arena, session, session->suites, NULL, err) &&
              (revision.task_count || fail_no_match(session->options.filters, err));
    if (ok) progress_plan(&session->progress, "", revision.task_count, 0, session->options.time);
    ok = ok && run_measure(&run, &revision, err);
    session_end_turn(session);
    return run_report(session, &run, ok, err);
}
