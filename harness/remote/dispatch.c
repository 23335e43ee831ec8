#include "base/crew.h"
#include "base/interrupt.h"
#include "harness/remote/parts.h"

#include <stdatomic.h>
#include <stdlib.h>

static bool check_order(const struct session *session, const struct order *order, struct error *err) {
    if (session->options.prepared) {
        error_set(err, ERR_INPUT, "--prepared names a build on this machine, which cannot travel");
        return fail_hint(err, "give the suite a prepare command, which each machine runs for itself");
    }
    if (session->options.report.gbench_json && order->machines.count > 1)
        return fail(err, ERR_INPUT, "--gbench-json can hold one machine, and --on names %zu", order->machines.count);
    for (const struct lab_machine *machine = order->machines.items;
         machine < order->machines.items + order->machines.count; machine++) {
        if (machine->hardware) continue;
        error_set(err, ERR_INPUT, "%s has no [hardware] yet", machine->file);
        return fail_hint(err, "bench-run machine check %s probes it", machine->name);
    }
    return true;
}

static bool open_journal(struct dispatch *dispatch, struct error *err) {
    struct arena *arena = dispatch->session->arena;
    struct strings words = STRINGS(arena, json_format(arena, dispatch->begin), json_format(arena, dispatch->request),
                                   dispatch->cargo_digest.hex);
    for (size_t i = 0; i < dispatch->order.machines.count; i++)
        strings_push(arena, &words, dispatch->order.machines.items[i].name);
    struct digest key = hash_strings(words);
    return journal_open(arena, &dispatch->journal, dispatch->session->options.data, key.hex, dispatch->order.again,
                        err);
}

static void print_error(const struct assignment *assignment) {
    struct error named = assignment->err;
    char *text = NULL;
    size_t length = 0;
    FILE *memory = checked(open_memstream(&text, &length));
    error_add_context(&named, "%s", assignment->machine->name);
    error_print(&named, memory);
    fclose(memory);
    board_print(&assignment->dispatch->board, stderr, "%s", text);
    free(text);
}

static void *carry_out(void *context) {
    struct assignment *assignment = context;
    const struct order *order = &assignment->dispatch->order;
    assignment->is_done =
        (order->kind == ORDER_HISTORY ? spread_history : single_carry_out)(assignment, &assignment->err);
    /* At once, since the others may take hours. */
    if (!assignment->is_done && !interrupt_signal() && order->machines.count > 1) print_error(assignment);
    return NULL;
}

/* From the main thread, so that no machine waits for a collector. */
static void upload_news(void *context) {
    struct dispatch *dispatch = context;
    const struct report_options *options = &dispatch->session->options.report;
    struct error err;
    size_t sent = 0;
    if (!atomic_exchange(&dispatch->has_news, false) || interrupt_signal()) return;
    if (!reporters_try_upload(options, &sent, &err) && err.kind != ERR_INTERRUPTED)
        board_print(&dispatch->board, stderr, "warning: not uploaded yet: %s\n", err.cause);
    if (sent) board_print(&dispatch->board, report_stream(options), "Uploaded %zu run%s\n", sent, sent == 1 ? "" : "s");
}

static void carry_out_all(struct dispatch *dispatch, struct assignment *assignments) {
    size_t count = dispatch->order.machines.count;
    for (size_t i = 0; i < count; i++)
        assignments[i] = (struct assignment){dispatch, .machine = &dispatch->order.machines.items[i]};
    crew_run((struct crew){assignments, count, sizeof *assignments, offsetof(struct assignment, err), carry_out,
                           upload_news, dispatch});
}

static bool name_unfinished(const struct dispatch *dispatch, const struct assignment *assignments, struct error *err) {
    struct arena *arena = dispatch->session->arena;
    struct strings names = {0};
    enum error_kind kind = ERR_INPUT;
    for (size_t i = 0; i < dispatch->order.machines.count; i++) {
        if (assignments[i].is_done) continue;
        strings_push(arena, &names, assignments[i].machine->name);
        if (assignments[i].err.kind != ERR_INPUT) kind = ERR_SYSTEM;
    }
    if (!names.count) return true;
    if (!interrupt_check(err)) return false;
    if (dispatch->order.machines.count > 1) {
        error_set(err, kind, "not finished on %s", strings_join(arena, names, ", "));
    } else {
        *err = assignments->err;
        error_add_context(err, "%s", names.items[0]);
    }
    return kind == ERR_SYSTEM && !*err->hint && fail_hint(err, "the same command does only what is missing");
}

static bool conclude(struct dispatch *dispatch, struct assignment *assignments, struct error *err) {
    struct session *session = dispatch->session;
    struct error first;
    for (size_t i = 0; i < dispatch->order.machines.count; i++) session->failed |= assignments[i].failed;
    bool reported = (dispatch->order.kind == ORDER_HISTORY || single_conclude(dispatch, assignments, &first));
    bool sent = reported && (interrupt_signal() || reporters_flush(&session->options.report, &first));
    if (!name_unfinished(dispatch, assignments, err)) {
        journal_leave(&dispatch->journal);
        if (!sent) error_print(&first, stderr);
        return false;
    }
    if (!sent) *err = first;
    return reported && journal_forget(&dispatch->journal, sent ? err : &first) && sent;
}

bool dispatch_run(struct session *session, struct order order, struct error *err) {
    struct dispatch dispatch = {session, order, .mutex = PTHREAD_MUTEX_INITIALIZER};
    struct assignment *assignments = arena_alloc(session->arena, order.machines.count, sizeof *assignments);
    if (!check_order(session, &order, err) || !dispatch_plan(&dispatch, err) || !open_journal(&dispatch, err))
        return false;
    board_open(&dispatch.board);
    carry_out_all(&dispatch, assignments);
    bool ok = conclude(&dispatch, assignments, err);
    for (size_t i = 0; i < order.machines.count; i++) arena_free(&assignments[i].arena);
    return ok;
}
