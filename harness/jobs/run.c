#include "harness/jobs/run.h"

#include "base/clock.h"
#include "harness/measure/result.h"
#include "harness/roof/roof.h"
#include "harness/suite/kind.h"
#include "results/verdict/standing.h"
#include "results/waivers/waivers.h"
#include "targets/doctor.h"

/* The time that counters or a baseline get, beside 1 for the case's own measurement. */
static const double EXTRA_WEIGHT = 0.5;

struct measuring {
    struct run *run;
    const struct revision *revision;
    struct method method;
    struct roofs roofs;
    struct waivers waivers;
    struct journal journal;
};

static json_t *describe_machine(struct arena *arena, const struct session *session,
                                const struct environment *environment) {
    return json_own(arena, json_pack("{ss*ss*soso}", "launcher", session->host.launcher, "node", session->host.node,
                                     "topology", topology_json(&session->lab.topology), "doctor",
                                     findings_json(doctor_examine(arena, environment))));
}

struct run *run_begin(const struct revision *revision) {
    struct arena *arena = revision->arena;
    const struct session *session = revision->session;
    struct environment environment = environment_read(arena, &session->lab.topology, "");
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const char *started = clock_format_utc(arena, now.tv_sec);
    const char *stamp = strings_join(arena, strings_split(arena, started, "-:"), "");
    struct run *run = arena_alloc(arena, 1, sizeof *run);
    *run = (struct run){
        /* Of two runs that start in one second, the later has the larger id, by which the tracker orders them. */
        .id = arena_printf(arena, "%s-%04lx%s", stamp, now.tv_nsec >> 14, hash_random_hex(arena, 4)),
        .project = session->job.project,
        .machine = session->host.name,
        .machine_facts = describe_machine(arena, session, &environment),
        .started = started,
        .version = PLUMBLINE_VERSION,
        .commit = revision->commit,
        .suites = revision->suites,
        .partial = job_is_partial(&session->job),
        .environment = environment_json(arena, &environment),
    };
    return run;
}

void measurement_set_comparison(struct measurement *measurement, struct comparison comparison) {
    measurement->result->comparison = arena_alloc(measurement->arena, 1, sizeof comparison);
    *measurement->result->comparison = comparison;
}

bool measure_unpaired(const struct session *session, struct measurement *measurement, double share, struct error *err) {
    return measure_alone(measurement, share * session->job.unpaired_time / session->job.time, err);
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
    struct other_side other = {&baseline, .standard = {.threshold = session_threshold(session, task.bench)}};
    double start = clock_now();
    bool built = subject_build(&measurement->scratch, &baseline, &session->lab, task.origin, bench, err);
    measurement->deadline += clock_now() - start;
    if (built ? !measure_against(measurement, comparison, &other, share, err) : !error_ends_one_case(err)) return false;
    if (!built) *comparison = comparison_refused(error_message(measurement->arena, err));
    comparison->base_case = bench->id;
    measurement->result->baseline = comparison;
    return true;
}

static bool measure_parts(struct measuring *run, struct measurement *measurement, struct task task,
                          struct anchor_move **move, struct error *err) {
    double counters = task.bench->counters.count ? EXTRA_WEIGHT : 0, baseline = task.bench->baseline ? EXTRA_WEIGHT : 0;
    double share = 1 / (1 + counters + baseline);
    return (run->method.measure ? run->method.measure(run->method.context, measurement, share, move, err)
                                : measure_alone(measurement, share, err)) &&
           measure_baseline(run->revision->session, measurement, task, baseline ? baseline / (baseline + counters) : 0,
                            err) &&
           measure_counters(measurement, 1, err);
}

static void rate_against_roof(struct roofs *roofs, struct case_result *result, struct session *session,
                              const struct subject *subject) {
    double start = clock_now();
    roofs_rate(roofs, result, demand_of(subject->bench, &subject->function), subject->bench->threads);
    progress_discount(&session->progress, clock_now() - start);
}

/* The file is read once a case needs it. A past commit's mistake in it must not end a history. */
static void waive(struct waivers *waivers, const struct revision *revision, struct case_result *result) {
    struct session *session = revision->session;
    const char *commit = strings_contain(revision->tree.edits, WAIVER_FILE) ? NULL : revision->commit.id;
    struct error err;
    if (!waivers->arena && !waivers_load(revision->arena, waivers, revision->tree.root, commit, &err))
        event_printf(session->events, EVENT_WARNING, "warning: no waiver counts: %s", err.cause);
    waivers_apply(waivers, revision->arena, result, session->host.name);
}

/* The case counts from here on, whatever ends the run. */
static bool finish_case(struct measuring *own, struct case_result *result, const struct anchor_move *move,
                        struct error *err) {
    struct session *session = own->revision->session;
    struct run *run = own->run;
    if (standing_of(result) == STANDING_SLOWER) waive(&own->waivers, own->revision, result);
    *ARENA_PUSH(own->revision->arena, run->cases, run->case_count) = *result;
    run->duration = clock_now() - session->turn_start;
    bool ok = journal_add_case(&own->journal, run, result->status == CASE_OK ? move : NULL, err);
    event_emit(session->events, (struct event){EVENT_CASE, .result = result});
    return ok;
}

static bool measure_task(struct measuring *own, struct task task, struct error *err) {
    SCRATCH_ARENA(scratch);
    struct arena *arena = own->revision->arena;
    struct session *session = own->revision->session;
    struct subject subject;
    struct measurement measurement = {0};
    struct anchor_move *move = NULL;
    struct case_result result = result_begin(arena, task.bench);
    result.threshold = session_threshold(session, task.bench);
    progress_begin_case(&session->progress, task.bench->id);
    bool ok = subject_build(&scratch, &subject, &session->lab, task.origin, task.bench, err);
    progress_doing(&session->progress, "measuring");
    ok = ok && measurement_begin(&measurement, arena, &result, &subject, &session->lab, session->job.time, err) &&
         measure_parts(own, &measurement, task, &move, err);
    ok = ok || result_absorb(arena, &result, err);
    if (ok) result_finish(arena, &result, &subject);
    if (ok && result.status == CASE_OK && !subject.function.kind->on_device)
        rate_against_roof(&own->roofs, &result, session, &subject);
    progress_end_case(&session->progress);
    ok = ok && finish_case(own, &result, move, err);
    measurement_end(&measurement);
    return ok;
}

static void announce(const struct revision *revision, const char *against) {
    struct event table = {EVENT_TABLE, .text = against};
    for (size_t i = 0; i < revision->task_count; i++) {
        const struct bench_case *bench = revision->tasks[i].bench;
        strings_push(revision->arena, &table.ids, bench->id);
        table.has_flops |= bench->flops > 0;
        table.has_baseline |= bench->baseline != NULL;
        table.has_bytes |= bench->bytes > 0;
    }
    event_emit(revision->session->events, table);
}

/* A history tries its skipped cases again each time, and would otherwise add a run each time. */
static bool is_worth_keeping(const struct run *run, const struct job *job) {
    for (size_t i = 0; i < run->case_count; i++)
        if (run->cases[i].status != CASE_SKIPPED || job->kind != JOB_COMMIT) return true;
    return run->vanished.count > 0;
}

/* `measured` is whether all went well so far; if not, `err` says why, and stays. */
static bool end_run(struct outcome *outcome, const struct run *run, const struct revision *revision,
                    struct journal *journal, bool measured, struct error *err) {
    const struct session *session = revision->session;
    bool keeps = is_worth_keeping(run, &session->job);
    struct error later;
    if (run->case_count || keeps) outcome->run = run;
    if (keeps) outcome->run_text = run_format(revision->arena, run);
    bool recorded = !keeps || journal_commit(journal, outcome->run_text, measured ? err : &later);
    journal_close(journal, !keeps);
    if (keeps) event_emit(session->events, (struct event){EVENT_RUN, outcome->run_text, .run = run});
    if (!recorded && !measured) event_error(session->events, &later);
    for (size_t i = 0; i < run->case_count; i++)
        outcome->failed |= standing_fails(standing_of(&run->cases[i]), session->job.strict);
    return measured && recorded;
}

bool run_measure(struct outcome *outcome, struct run *run, const struct revision *revision, struct method method,
                 struct error *err) {
    struct session *session = revision->session;
    struct measuring own = {run, revision, method,
                            .roofs = {revision->arena, &session->lab.topology, .data = session->host.data}};
    for (size_t i = 0; i < revision->task_count; i++) run->partial |= revision->tasks[i].is_done;
    bool ok = journal_open(&own.journal, session->host.data, session->host.destination, run, err);
    announce(revision, method.against);
    for (size_t i = 0; ok && i < revision->task_count; i++) {
        if (revision->tasks[i].is_done)
            session->progress.index++;
        else
            ok = measure_task(&own, revision->tasks[i], err);
    }
    run->roofs = roofs_json(&own.roofs);
    run->interrupted = !ok;
    run->duration = clock_now() - session->turn_start;
    return end_run(outcome, run, revision, &own.journal, ok, err);
}

bool run_record(struct outcome *outcome, const struct run *run, const struct revision *revision, struct error *err) {
    const struct host *host = &revision->session->host;
    struct journal journal;
    bool opened = journal_open(&journal, host->data, host->destination, run, err);
    return end_run(outcome, run, revision, &journal, opened, err);
}
