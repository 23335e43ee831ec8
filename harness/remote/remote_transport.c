/* The transport to a registered machine: as many agents, one after another, as its time limit asks for. */
#include "harness/jobs/sources.h"
#include "harness/remote/parts.h"

/* Builds those commits with an agent that shares its node, if the machine wants that. "" is the working tree. */
static bool build_ahead(struct remote_machine *owner, unsigned number, struct strings commits, struct error *err) {
    if (!owner->machine->build_cpus || !commits.count) return true;
    struct remote_job remote;
    struct job job = owner->dispatch->session->job;
    bool ok = remote_job_open(&remote, owner, LAUNCH_TO_BUILD, number, err);
    job.kind = JOB_BUILD;
    /* What does not fit is built by the agent that measures it. */
    for (size_t i = 0; ok && i < commits.count && remote_job_has_time(&remote); i++) {
        job.head = *commits.items[i] ? commits.items[i] : NULL;
        ok = remote_job_run(&remote, &(struct outcome){0}, job, err);
    }
    return remote_job_close(&remote, ok, err);
}

static bool run_queued(struct remote_job *remote, struct job_queue *queue, size_t index, bool is_first,
                       struct error *err) {
    SCRATCH_ARENA(arena);
    struct job job;
    struct outcome outcome = {0};
    bool ok = queue->make(queue, &arena, &job, index, is_first, err) && remote_job_run(remote, &outcome, job, err);
    return queue->take(queue, index, &outcome, err) && ok;
}

static bool run_queue(struct transport *transport, struct job_queue *queue, struct error *err) {
    struct remote_machine *owner = (struct remote_machine *)transport;
    bool ok = build_ahead(owner, queue->number, queue->commits, err);
    for (size_t next = 0; ok && next < queue->count;) {
        struct remote_job remote;
        ok = remote_job_open(&remote, owner, LAUNCH_TO_MEASURE, queue->number, err);
        for (size_t first = next; ok && next < queue->count && remote_job_has_time(&remote); next++)
            ok = run_queued(&remote, queue, next, next == first, err);
        ok = remote_job_close(&remote, ok, err);
    }
    return ok;
}

/* What all tries of the command have done on this machine so far. */
static bool recall(struct remote_machine *owner, struct arena *arena, struct outcome *outcome, bool *is_finished,
                   struct error *err) {
    const struct dispatch *dispatch = owner->dispatch;
    return unfinished_recall(arena, outcome, is_finished, &dispatch->unfinished, owner->machine,
                             job_is_partial(&dispatch->session->job), err);
}

static bool tell_kept(const struct remote_machine *owner, const struct outcome *outcome, bool is_finished) {
    static const char ending[] = "from the last try of this command; --again starts afresh";
    size_t count = outcome->run ? outcome->run->case_count : 0;
    if (is_finished) event_printf(owner->transport.events, EVENT_TEXT, "Kept its result %s", ending);
    if (!is_finished && count)
        event_printf(owner->transport.events, EVENT_TEXT, "Kept %zu case%s %s", count, count == 1 ? "" : "s", ending);
    return is_finished;
}

/* Does what the outcome lacks. Whatever then ends the job, the outcome has all cases that came home. */
static bool run_rest(struct remote_job *remote, struct arena *arena, struct outcome *outcome, struct error *err) {
    struct remote_machine *owner = remote->owner;
    const struct unfinished *unfinished = &owner->dispatch->unfinished;
    struct job job = owner->dispatch->session->job;
    struct outcome last = {0};
    struct error later;
    bool is_finished = false;
    for (size_t i = 0; outcome->run && i < outcome->run->case_count; i++)
        strings_push(arena, &job.done, outcome->run->cases[i].id);
    if (outcome->run) job.budget_used = outcome->run->budget.used;
    bool ok = remote_job_run(remote, &last, job, err);
    if (ok && !remote->has_run)
        ok = unfinished_keep(unfinished, owner->machine, NULL, json_format(arena, json_own(arena, outcome_json(&last))),
                             err);
    if (!recall(owner, arena, outcome, &is_finished, ok ? err : &later)) return false;
    outcome->failed |= last.failed;
    return ok && (is_finished || fail(err, ERR_SYSTEM, "its run is gone from %s", unfinished->folder));
}

static bool run(struct transport *transport, struct arena *arena, struct outcome *outcome, struct error *err) {
    struct remote_machine *owner = (struct remote_machine *)transport;
    struct remote_job remote;
    bool is_finished = false;
    owner->remembers_runs = true;
    if (!recall(owner, arena, outcome, &is_finished, err)) return false;
    if (is_finished) return tell_kept(owner, outcome, true);
    if (!build_ahead(owner, 0, job_builds(arena, &transport->session->job), err)) return false;
    /* The machine may have held more. */
    bool ok = remote_job_open(&remote, owner, LAUNCH_TO_MEASURE, 0, err) &&
              recall(owner, arena, outcome, &is_finished, err) &&
              (tell_kept(owner, outcome, is_finished) || run_rest(&remote, arena, outcome, err));
    return remote_job_close(&remote, ok, err);
}

struct transport transport_remote(struct remote_machine *owner, const char *key) {
    const struct lab_machine *machine = owner->machine;
    struct session *session = owner->dispatch->session;
    return (struct transport){session,
                              session->events->for_machine(session->events, &owner->arena, machine->name, false),
                              machine->name,
                              machine->jobs,
                              machine->launcher->has_nodes,
                              key,
                              run,
                              run_queue};
}
