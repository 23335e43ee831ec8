#include "harness/remote/parts.h"

#include "base/clock.h"
#include "harness/remote/agent/agent.h"
#include "results/runfile/read.h"
#include "targets/hardware.h"

#include <math.h>
#include <stdlib.h>

/* A partition with more odd nodes than this wants a constraint. */
enum { MOST_EXCLUDED = 8 };
/* A step is begun only with this many times the longest so far left. */
static const double TIME_MARGIN = 1.5;

static const char *translate(struct arena *arena, const struct remote_job *remote, const char *text) {
    return transfer_translate(arena, &remote->owner->dispatch->transfer, remote->work, text_clean(arena, text));
}

static void translate_all(struct arena *arena, const struct remote_job *remote, json_t *value) {
    if (json_is_string(value)) json_string_set(value, translate(arena, remote, json_string_value(value)));
    for (size_t i = 0; i < json_array_size(value); i++) translate_all(arena, remote, json_array_get(value, i));
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        translate_all(arena, remote, json_object_iter_value(at));
}

static bool take_event(struct arena *arena, const struct remote_job *remote, const json_t *message, struct error *err) {
    const char *node = json_get_text(remote->connection.hello, "node");
    struct event event;
    translate_all(arena, remote, json_object_get(message, "event"));
    if (!event_read(arena, &event, json_object_get(message, "event"), err)) return false;
    if (event.kind == EVENT_PROGRESS && node) event.text = arena_printf(arena, "%s %s", node, event.text);
    event_emit(remote->events, event);
    return true;
}

static bool receive_run(struct arena *arena, struct remote_job *remote, const char **text, struct run *run,
                        struct error *err) {
    char *bytes = NULL;
    size_t length = 0;
    FILE *memory = checked(open_memstream(&bytes, &length));
    bool ok = message_receive_file(remote->connection.link, memory, "a run file", RUN_SIZE_LIMIT, err);
    fclose(memory);
    *text = arena_own(arena, bytes, free);
    if (!ok) return false;
    if (run_parse(arena, run, *text, length, err))
        return text_equal(run->machine, remote->owner->machine->name) ||
               fail(err, ERR_SYSTEM, "it sent a run of the machine %s", run->machine);
    err->kind = ERR_SYSTEM;
    return fail_context(err, "reading a run that it sent");
}

/* A run that an earlier command left. False if its changes must wait for another job. */
static bool report_late(struct remote_job *remote, const struct run *run) {
    const struct session *session = remote->owner->dispatch->session;
    const struct run_commit *commit = &run->commit;
    bool is_slower = false;
    struct late_report report = {remote->events, session->root, session->job.head, &is_slower};
    /* Where no anchor has moved, the next run shows the changes anyway. A history would leave their cases out. */
    if (commit->dirty || (!commit_is_on_trunk(commit) && session->job.kind != JOB_HISTORY)) return true;
    bool is_reported = late_report_add(session->host.destination.store ? &report : NULL, run);
    event_emit(remote->events, (struct event){.kind = EVENT_JOB_END});
    if (is_slower) remote->owner->has_late_slowdown = true;
    return is_reported;
}

/* The machine keeps its copy until ours is on disk and its changes are reported. Before the first job, a run is one
 * that another agent left. */
static bool take_run(struct arena *arena, struct remote_job *remote, const json_t *message, struct error *err) {
    const struct remote_machine *owner = remote->owner;
    const struct unfinished *unfinished = &owner->dispatch->unfinished;
    const struct host *home = &owner->dispatch->session->host;
    const char *order = json_get_text(message, "order"), *text = NULL;
    struct destination destination = {home->destination.spool, .store = true};
    struct run run;
    bool is_ours = order && text_equal(order, unfinished->order), is_awaited = is_ours && owner->remembers_runs;
    if (!receive_run(arena, remote, &text, &run, err) ||
        (json_is_true(json_object_get(message, "stored")) && !run_keep(home->data, destination, run.id, text, err)) ||
        (is_awaited && !unfinished_keep(unfinished, owner->machine, run.id, text, err)))
        return false;
    remote->has_run = remote->is_sent;
    if (remote->is_sent) event_emit(remote->events, (struct event){EVENT_RUN, text, .run = &run});
    bool is_reported =
        remote->is_sent || is_awaited || (is_ours && unfinished->is_first_try) || report_late(remote, &run);
    return message_send(remote->connection.link, json_pack("{sssb}", "type", "kept", "reported", is_reported), err);
}

static bool hear(void *remote, const json_t *message, struct error *err) {
    SCRATCH_ARENA(arena);
    bool is_run = text_equal(json_get_text(message, "type"), "run");
    return is_run ? take_run(&arena, remote, message, err) : take_event(&arena, remote, message, err);
}

static bool reach(struct remote_job *remote, enum launch_purpose purpose, struct error *err) {
    struct remote_machine *owner = remote->owner;
    remote->connection =
        (struct connection){{owner->machine, .purpose = purpose}, remote->events, hear, .context = remote};
    pthread_mutex_lock(&owner->mutex);
    strings_extend(&remote->connection.arena, &remote->connection.launch.excluded, owner->excluded);
    pthread_mutex_unlock(&owner->mutex);
    return connection_open(&remote->connection, err);
}

/* False if no other node should be tried. */
static bool exclude_node(struct remote_job *remote, const char *node, const char *difference) {
    struct remote_machine *owner = remote->owner;
    pthread_mutex_lock(&owner->mutex);
    bool is_new = !strings_contain(owner->excluded, node);
    bool may_go_on =
        owner->excluded.count < MOST_EXCLUDED && !strings_contain(remote->connection.launch.excluded, node);
    if (is_new) strings_push(&owner->excluded_arena, &owner->excluded, arena_strdup(&owner->excluded_arena, node));
    pthread_mutex_unlock(&owner->mutex);
    if (is_new)
        event_printf(remote->events, EVENT_WARNING,
                     "warning: node %s is left out, as it is not like the one that was registered: %s", node,
                     difference);
    return may_go_on;
}

/* Numbers from other hardware would go into this machine's series. */
static bool connect_to_same_hardware(struct remote_job *remote, enum launch_purpose purpose, struct error *err) {
    const struct lab_machine *machine = remote->owner->machine;
    struct connection *connection = &remote->connection;
    for (bool has_excluded = false;; has_excluded = true) {
        if (!reach(remote, purpose, err))
            return has_excluded &&
                   fail_hint(err, "if all nodes have changed: bench-run machine check %s --accept", machine->name);
        const char *node = json_get_text(connection->hello, "node");
        const char *difference =
            hardware_difference(&connection->arena, machine->hardware, json_object_get(connection->hello, "hardware"));
        if (!difference) return true;
        if (!machine->launcher->has_nodes || !node ||
            !exclude_node(remote, text_clean(&connection->arena, node), difference)) {
            error_set(err, ERR_SYSTEM, "its hardware has changed: %s", difference);
            return fail_hint(err, "to go on under this name: bench-run machine check %s --accept", machine->name);
        }
        connection_close(connection, true, err);
    }
}

bool remote_job_open(struct remote_job *remote, struct remote_machine *owner, enum launch_purpose purpose,
                     unsigned number, struct error *err) {
    const struct dispatch *dispatch = owner->dispatch;
    const struct lab_machine *machine = owner->machine;
    struct event_sink *events = owner->transport.events;
    bool is_one_of_many = dispatch->machines.count > 1 || (!owner->remembers_runs && machine->jobs > 1);
    json_t *answer = NULL;
    *remote = (struct remote_job){.owner = owner};
    remote->events = events->for_machine(events, &remote->arena, machine->name, is_one_of_many);
    if (!connect_to_same_hardware(remote, purpose, err)) return false;
    remote->start = clock_now();
    event_printf(remote->events, EVENT_PROGRESS, "starting");
    struct agent_opening opening = {machine->name,
                                    machine->folder,
                                    machine->cpus,
                                    machine->launcher->name,
                                    dispatch->home,
                                    dispatch->unfinished.order,
                                    machine->devices,
                                    number,
                                    .has_nodes = machine->launcher->has_nodes,
                                    .only_builds = purpose == LAUNCH_TO_BUILD,
                                    .is_stored = dispatch->session->host.destination.store};
    bool ok = connection_call(
        &remote->connection,
        json_pack("{ssso}", "type", "open", "opening", members_json(agent_opening_members, &opening)), &answer, err);
    remote->work = json_get_text(answer, "work");
    return ok;
}

bool remote_job_run(struct remote_job *remote, struct outcome *outcome, struct job job, struct error *err) {
    const struct transfer *transfer = &remote->owner->dispatch->transfer;
    json_t *answer = NULL;
    if (!remote->is_sent && !transfer_send(transfer, &remote->connection, err)) return false;
    remote->is_sent = true;
    job = transfer_job(transfer, job);
    bool ok =
        connection_call(&remote->connection, json_pack("{ssso}", "type", "job", "job", job_json(&job)), &answer, err);
    *outcome = outcome_read(&remote->arena, json_object_get(answer, "outcome"));
    event_emit(remote->events, (struct event){.kind = EVENT_JOB_END});
    return ok;
}

bool remote_job_has_time(struct remote_job *remote) {
    double now = clock_now(), limit = remote->owner->machine->time_limit;
    bool is_first = remote->step_start == 0;
    if (!is_first) remote->longest_step = fmax(remote->longest_step, now - remote->step_start);
    remote->step_start = now;
    return is_first || limit == 0 || now - remote->start + TIME_MARGIN * remote->longest_step <= limit;
}

bool remote_job_close(struct remote_job *remote, bool ok, struct error *err) {
    /* Bad input is mended here; what else failed, failed there. */
    if (!ok && err->kind == ERR_INPUT) {
        snprintf(err->context, sizeof err->context, "%s", translate(&remote->arena, remote, err->context));
        snprintf(err->cause, sizeof err->cause, "%s", translate(&remote->arena, remote, err->cause));
    }
    ok = connection_close(&remote->connection, ok, err);
    arena_free(&remote->arena);
    return ok;
}
