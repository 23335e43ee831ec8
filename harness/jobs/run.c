#include "harness/jobs/measuring.h"

#include "base/clock.h"
#include "results/verdict/standing.h"
#include "targets/doctor.h"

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
        .counted = session->lab.counts,
        .environment = environment_json(arena, &environment),
        .budget = {session->job.budget, session->job.budget_used, session->job.most_time},
    };
    return run;
}

void run_take_times(struct run *run, const struct session *session) {
    for (enum run_phase phase = 0; phase < PHASE_COUNT; phase++)
        run->phases[phase] = progress_phase_seconds(&session->progress, phase);
    run->duration = clock_now() - session->turn_start;
}

void measurement_set_comparison(struct measurement *measurement, struct comparison comparison) {
    measurement->result->comparison = arena_alloc(measurement->arena, 1, sizeof comparison);
    *measurement->result->comparison = comparison;
}

/* The file is read once a case needs it. A past commit's mistake in it must not end a history. */
static void waive(struct waivers *waivers, const struct revision *revision, struct case_result *result) {
    struct session *session = revision->session;
    const char *commit = strings_contain(revision->tree.edits, WAIVER_FILE) ? NULL : revision->commit.id;
    struct error err;
    if (!waivers->arena && !waivers_load(revision->arena, waivers, revision->tree.root, commit, &err))
        event_printf(session->events, EVENT_WARNING, "warning: no waiver counts: %s", err.cause);
    waivers_apply(waivers, revision->arena, result, session->host.name);
    waivers_apply_to_gates(waivers, revision->arena, result, session->host.name);
}

bool run_put_case(struct measuring *own, const struct measured_case *entry, const struct anchor_move *move,
                  struct error *err) {
    struct arena *arena = own->revision->arena;
    struct session *session = own->revision->session;
    struct run *run = own->run;
    bool again = entry->place < run->case_count;
    struct case_result *result = again ? &run->cases[entry->place] : ARENA_PUSH(arena, run->cases, run->case_count);
    *result = entry->result;
    if (standing_is_slowdown(standing_of_comparison(result)) || case_fails_gate(result))
        waive(&own->waivers, own->revision, result);
    if (entry->is_waiting && case_has_open_pairing(entry))
        result->notes = strings_concat(arena, result->notes, STRINGS(arena, "the run ended before its second pass"));
    run->duration = clock_now() - session->turn_start;
    bool ok = journal_add_case(&own->journal, run, result, again, move, err);
    if (!entry->is_waiting) event_emit(session->events, (struct event){EVENT_CASE, .result = result});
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
    struct run shown = *run;
    bool keeps = is_worth_keeping(run, &session->job);
    struct error later;
    if (run->case_count || keeps) outcome->run = run;
    if (keeps) outcome->run_text = run_format(revision->arena, run);
    double start = clock_now();
    bool recorded = !keeps || journal_commit(journal, outcome->run_text, measured ? err : &later);
    if (journal->file) shown.phases[PHASE_STORING] = clock_now() - start;
    journal_close(journal, !keeps);
    if (keeps) event_emit(session->events, (struct event){EVENT_RUN, outcome->run_text, .run = &shown});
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
    ok = ok && passes_measure(&own, err);
    run->roofs = roofs_json(&own.roofs);
    run->interrupted = !ok;
    run_take_times(run, session);
    return end_run(outcome, run, revision, &own.journal, ok, err);
}

bool run_record(struct outcome *outcome, const struct run *run, const struct revision *revision, struct error *err) {
    const struct host *host = &revision->session->host;
    struct journal journal;
    bool opened = journal_open(&journal, host->data, host->destination, run, err);
    return end_run(outcome, run, revision, &journal, opened, err);
}
