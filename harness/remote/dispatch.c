#include "harness/remote/dispatch.h"

#include "base/interrupt.h"
#include "base/parallel.h"
#include "harness/remote/parts.h"
#include "targets/environment.h"

static bool check(const struct job *job, struct lab_machines machines, struct error *err) {
    if (job->prepared) {
        error_set(err, ERR_INPUT, "--prepared names a build on this machine, which cannot travel");
        return fail_hint(err, "give the suite a prepare command, which each machine runs for itself");
    }
    for (const struct lab_machine *machine = machines.items; machine < machines.items + machines.count; machine++) {
        if (machine->hardware) continue;
        error_set(err, ERR_INPUT, "%s has no [hardware] yet", machine->file);
        return fail_hint(err, "bench-run machine check %s probes it", machine->name);
    }
    return true;
}

/* Is equal for two tries of one command. */
static const char *command_key(const struct dispatch *dispatch) {
    struct arena *arena = dispatch->session->arena;
    struct job job = transfer_job(&dispatch->transfer, dispatch->session->job);
    job.again = false;
    struct strings words =
        STRINGS(arena, json_format(arena, json_own(arena, job_json(&job))), dispatch->transfer.digest.hex);
    for (size_t i = 0; i < dispatch->machines.count; i++) strings_push(arena, &words, dispatch->machines.items[i].name);
    return hash_hex(arena, words);
}

bool dispatch_open(struct dispatch **out, struct session *session, struct lab_machines machines, struct strings outputs,
                   struct error *err) {
    struct arena *arena = session->arena;
    struct dispatch *dispatch = *out = arena_alloc(arena, 1, sizeof *dispatch);
    struct digest home = hash_strings(STRINGS(arena, environment_host_name(arena), session->host.data));
    *dispatch = (struct dispatch){session, machines, .home = arena_strndup(arena, home.hex, 16)};
    if (!check(&session->job, machines, err) || !transfer_gather(&dispatch->transfer, session, outputs, err))
        return false;
    return unfinished_open(arena, &dispatch->unfinished, session->host.data, command_key(dispatch), session->job.again,
                           err);
}

static void *carry_out(void *context) {
    struct remote_machine *part = context;
    part->is_done = transport_carry_out(&part->transport, &part->arena, part->outcome, &part->err);
    part->outcome->failed |= part->has_late_slowdown;
    if (part->is_done || interrupt_signal() || part->dispatch->machines.count == 1) return NULL;
    /* At once, since the others may take hours. */
    struct error named = part->err;
    error_add_context(&named, "%s", part->machine->name);
    event_error(part->dispatch->session->events, &named);
    return NULL;
}

/* In the main thread, so that no machine waits for a collector. */
static void idle(void *events) {
    event_emit(events, (struct event){.kind = EVENT_IDLE});
}

static bool name_unfinished(const struct dispatch *dispatch, const struct remote_machine *parts, struct error *err) {
    struct arena *arena = dispatch->session->arena;
    struct strings names = {0};
    enum error_kind kind = ERR_INPUT;
    for (size_t i = 0; i < dispatch->machines.count; i++) {
        if (parts[i].is_done) continue;
        strings_push(arena, &names, parts[i].machine->name);
        if (parts[i].err.kind != ERR_INPUT) kind = ERR_SYSTEM;
    }
    if (!names.count) return true;
    if (!interrupt_check(err)) return false;
    if (dispatch->machines.count > 1) {
        error_set(err, kind, "not finished on %s", strings_join(arena, names, ", "));
    } else {
        *err = parts->err;
        error_add_context(err, "%s", names.items[0]);
    }
    return kind == ERR_SYSTEM && !*err->hint && fail_hint(err, "the same command does only what is missing");
}

bool dispatch_run(struct dispatch *dispatch, struct outcome *outcomes, struct error *err) {
    struct arena *arena = dispatch->session->arena;
    size_t count = dispatch->machines.count;
    struct remote_machine *parts = arena_alloc(arena, count, sizeof *parts);
    for (size_t i = 0; i < count; i++) {
        const struct lab_machine *machine = &dispatch->machines.items[i];
        parts[i] = (struct remote_machine){
            .dispatch = dispatch, machine, .mutex = PTHREAD_MUTEX_INITIALIZER, .outcome = &outcomes[i]};
        parts[i].transport = transport_remote(
            &parts[i], arena_printf(arena, "%s %s", dispatch->transfer.digest.hex, machine->digest.hex));
        arena_nest(arena, &parts[i].arena);
        arena_nest(arena, &parts[i].excluded_arena);
    }
    parallel_run((struct parallel){parts, count, sizeof *parts, offsetof(struct remote_machine, err), carry_out, idle,
                                   dispatch->session->events});
    if (name_unfinished(dispatch, parts, err)) return true;
    unfinished_leave(&dispatch->unfinished);
    return false;
}

bool dispatch_forget(const struct dispatch *dispatch, struct error *err) {
    return unfinished_forget(&dispatch->unfinished, err);
}
