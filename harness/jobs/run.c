#include "harness/jobs/run.h"

#include "base/clock.h"
#include "harness/measure/result.h"
#include "harness/roof/roofs.h"
#include "harness/suite/kind.h"
#include "reporters/console.h"
#include "results/waivers/waivers.h"
#include "targets/doctor.h"

/* The time that counters or a baseline get, beside 1 for the case's own measurement. */
static const double EXTRA_WEIGHT = 0.5;

static json_t *describe_machine(struct arena *arena, const struct session *session,
                                const struct environment *environment) {
    const struct errand *errand = session->options.errand;
    return json_own(arena, json_pack("{ss*ss*soso}", "launcher", errand ? errand->launcher : NULL, "node",
                                     errand ? errand->node : NULL, "topology", topology_json(&session->lab.topology),
                                     "doctor", findings_json(doctor_examine(arena, environment))));
}

struct run run_begin(const struct revision *revision) {
    struct arena *arena = revision->arena;
    const struct session *session = revision->session;
    struct environment environment = environment_read(arena, &session->lab.topology, "");
    const char *started = clock_format_utc(arena, time(NULL));
    const char *stamp = strings_join(arena, strings_split(arena, started, "-:"), "");
    return (struct run){
        .id = arena_printf(arena, "%s-%s", stamp, hash_random_hex(arena, 6)),
        .project = session->options.project,
        .machine = session->options.machine,
        .machine_facts = describe_machine(arena, session, &environment),
        .started = started,
        .version = PLUMBLINE_VERSION,
        .commit = revision->commit,
        .suites = revision->suites,
        .partial = session->options.filters.count > 0,
        .environment = environment_json(arena, &environment),
    };
}

void measurement_set_comparison(struct measurement *measurement, struct comparison comparison) {
    measurement->result->comparison = arena_alloc(measurement->arena, 1, sizeof comparison);
    *measurement->result->comparison = comparison;
}

static bool measure_baseline(struct session *session, struct measurement *measurement, struct task task, double share,
                             struct error *err) {
    const struct bench_case *bench = task.bench->baseline;
    struct comparison *comparison = arena_alloc(measurement->arena, 1, sizeof *comparison);
    if (!bench) {
        *comparison = comparison_refused(task.bench->no_baseline);
        if (comparison->reason) measurement->result->baseline = comparison;
        return true;
    }
    struct subject baseline;
    struct other_side other = {&baseline, .threshold = session_threshold(session, task.bench)};
    double start = clock_now();
    bool built = subject_build(&measurement->scratch, &baseline, &session->lab, task.origin, bench, err);
    measurement->deadline += clock_now() - start;
    if (built ? !measure_against(measurement, comparison, &other, share, err) : !error_ends_one_case(err)) return false;
    if (!built) *comparison = comparison_refused(error_message(measurement->arena, err));
    comparison->base_case = bench->id;
    measurement->result->baseline = comparison;
    return true;
}

static bool measure_parts(struct session *session, struct measurement *measurement, struct task task,
                          const struct method *method, struct error *err) {
    double counters = task.bench->counters.count ? EXTRA_WEIGHT : 0, baseline = task.bench->baseline ? EXTRA_WEIGHT : 0;
    double share = 1 / (1 + counters + baseline);
    return (method ? method->measure(method->context, measurement, share, err)
                   : measure_alone(measurement, share, err)) &&
           measure_baseline(session, measurement, task, baseline ? baseline / (baseline + counters) : 0, err) &&
           measure_counters(measurement, 1, err);
}

static void rate_against_roof(struct roofs *roofs, struct case_result *result, struct session *session,
                              const struct subject *subject) {
    double start = clock_now();
    roofs_rate(roofs, result, demand_of(subject->bench, &subject->function), subject->bench->threads);
    progress_discount(&session->progress, clock_now() - start);
}

static bool measure_task(struct roofs *roofs, struct case_result *result, struct session *session, struct task task,
                         const struct method *method, struct error *err) {
    struct arena scratch = {0}, *arena = roofs->arena;
    struct subject subject;
    struct measurement measurement = {0};
    *result = result_begin(arena, task.bench);
    result->threshold = session_threshold(session, task.bench);
    progress_begin_case(&session->progress, task.bench->id);
    bool ok = subject_build(&scratch, &subject, &session->lab, task.origin, task.bench, err);
    progress_doing(&session->progress, "measuring");
    ok = ok && measurement_begin(&measurement, arena, result, &subject, &session->lab, session->options.time, err) &&
         measure_parts(session, &measurement, task, method, err);
    ok = ok || result_absorb(arena, result, err);
    if (ok) result_finish(arena, result, &subject);
    if (ok && result->status == CASE_OK && !subject.function.kind->on_device)
        rate_against_roof(roofs, result, session, &subject);
    progress_end_case(&session->progress);
    measurement_end(&measurement);
    arena_free(&scratch);
    return ok;
}

/* The file is read once a case needs it. A past commit's mistake in it must not end a history. */
static void waive(struct waivers *waivers, const struct revision *revision, struct case_result *result) {
    struct session *session = revision->session;
    const char *commit = strings_contain(revision->tree.edits, WAIVER_FILE) ? NULL : revision->commit.id;
    struct error err;
    if (!waivers->arena && !waivers_load(revision->arena, waivers, revision->tree.root, commit, &err))
        progress_say(&session->progress, "warning: no waiver counts: %s", err.cause);
    waivers_apply(waivers, revision->arena, result, session->options.machine);
}

static struct table plan_table(const struct revision *revision) {
    struct table table = table_open(report_stream(&revision->session->options.report));
    for (size_t i = 0; i < revision->task_count; i++) {
        const struct bench_case *bench = revision->tasks[i].bench;
        table_fit(&table, bench->id);
        table.has_flops |= bench->flops > 0;
        table.has_baseline |= bench->baseline != NULL;
        table.has_bytes |= bench->bytes > 0;
    }
    return table;
}

static bool was_measured(const struct session *session, const struct bench_case *bench) {
    return session->options.errand && map_get(&session->options.errand->measured, bench->id);
}

bool run_measure(struct run *run, const struct revision *revision, const struct method *method, struct error *err) {
    struct session *session = revision->session;
    struct table table = plan_table(revision);
    struct waivers waivers = {0};
    struct roofs roofs = {revision->arena, &session->lab.topology, .data = session->options.data};
    double start = clock_now();
    bool ok = true;
    *run = run_begin(revision);
    table.against = method ? method->against : NULL;
    for (size_t i = 0; ok && i < revision->task_count; i++) {
        struct case_result result;
        if (was_measured(session, revision->tasks[i].bench)) {
            run->partial = true;
            session->progress.index++;
            continue;
        }
        ok = measure_task(&roofs, &result, session, revision->tasks[i], method, err);
        if (!ok) break;
        if (standing_of(&result) == STANDING_SLOWER) waive(&waivers, revision, &result);
        *ARENA_PUSH(revision->arena, run->cases, run->case_count) = result;
        table_print_row(&table, &result);
        session->failed |= standing_fails(standing_of(&result), session->options.strict);
    }
    run->roofs = roofs_json(&roofs);
    run->interrupted = !ok;
    run->duration = clock_now() - start;
    return ok;
}

static bool send_out(const struct session *session, const struct run *run, struct error *err) {
    const struct errand *errand = session->options.errand;
    return reporters_write(&session->options.report, run, err) &&
           (!errand || errand->deliver(errand->context, run, err));
}

bool run_report(struct session *session, const struct run *run, bool measured, struct error *err) {
    struct error later;
    if ((!run->case_count && !run->vanished.count) || send_out(session, run, measured ? err : &later)) return measured;
    if (!measured && later.kind != ERR_INTERRUPTED) error_print(&later, stderr);
    return false;
}
