#include "cli/run/commands.h"

#include "base/git.h"
#include "base/interrupt.h"
#include "base/supervisor.h"
#include "harness/jobs/anchored.h"
#include "harness/jobs/bisect.h"
#include "harness/jobs/compare.h"
#include "harness/jobs/discovery.h"
#include "harness/jobs/history.h"
#include "harness/jobs/profile.h"
#include "harness/measure/result.h"
#include "harness/remote/dispatch.h"
#include "reporters/upload.h"
#include "results/waivers/waivers.h"

#include <stdlib.h>

static struct run_options options_of(const struct cli_call *call, double default_time) {
    struct run_options options = ((const struct settings *)call->settings)->run;
    options.unpaired_time = options.time > 0 ? options.time : DEFAULT_TIME;
    if (options.time <= 0) options.time = default_time;
    options.report.strict = options.strict;
    return options;
}

/* The session outlives the command: the progress line and the cache keep pointers into it. */
static bool open_session(struct session **session, struct cli_call *call, struct run_options options,
                         struct strings suites, struct error *err) {
    *session = arena_alloc(call->arena, 1, sizeof **session);
    /* With --on nothing is measured here, and ssh may keep a shared connection open. */
    return (((const struct settings *)call->settings)->on.count || supervisor_start(NULL, err)) &&
           session_open(*session, call->arena, &options, suites, err);
}

/* Before a folder is made. There are no machines without --on. */
static bool take_order(const struct cli_call *call, struct order *order, enum order_kind kind, struct error *err) {
    const struct settings *settings = call->settings;
    *order = (struct order){kind, .again = settings->again};
    if (kind == ORDER_HISTORY || kind == ORDER_BISECT) order->range = call->operands.items[0];
    if (!settings->on.count) return true;
    if (settings->run.machine)
        return fail(err, ERR_INPUT, "give --on or --machine, not both: a registered machine has its own name");
    return registry_choose(call->arena, &order->machines, settings->on, err);
}

/* Before anything is built, and even if nothing gets slower, so that a mistake in the file is not merged. */
static bool check_waivers(const struct session *session, const char *head, struct error *err) {
    struct waivers waivers;
    const char *commit = NULL;
    return !session->root || ((!head || git_resolve(session->arena, &commit, session->root, head, err)) &&
                              waivers_load(session->arena, &waivers, session->root, commit, err));
}

static struct strings operands_from(const struct cli_call *call, size_t first) {
    return strings_from(call->arena, call->operands.items + first);
}

static bool conclude(struct cli_call *call, const struct session *session) {
    call->status = session->failed ? EXIT_CASE_FAILED : EXIT_FINE;
    return true;
}

bool command_measure(struct cli_call *call, struct error *err) {
    struct session *session = NULL;
    struct order order;
    /* A mistake in a suite should show at once, before a folder is made or the machine is waited for. */
    return suites_check(call->operands, err) && take_order(call, &order, ORDER_MEASURE, err) &&
           open_session(&session, call, options_of(call, DEFAULT_TIME), call->operands, err) &&
           check_waivers(session, NULL, err) &&
           (order.machines.count ? dispatch_run(session, order, err) : anchored_run_working_tree(session, err)) &&
           conclude(call, session);
}

bool command_history(struct cli_call *call, struct error *err) {
    struct session *session = NULL;
    struct order order;
    return take_order(call, &order, ORDER_HISTORY, err) &&
           open_session(&session, call, options_of(call, DEFAULT_HISTORY_TIME), operands_from(call, 1), err) &&
           (order.machines.count ? dispatch_run(session, order, err)
                                 : history_run(session, order.range, order.again, err)) &&
           conclude(call, session);
}

bool command_compare(struct cli_call *call, struct error *err) {
    const struct settings *settings = call->settings;
    struct compared base = {call->operands, settings->base ? settings->base : settings->merge_base,
                            .at_merge_base = settings->merge_base != NULL};
    struct compared head = {call->operands, .revision = settings->head};
    if (settings->base && settings->merge_base) return fail(err, ERR_INPUT, "give --base or --merge-base, not both");
    if (!base.revision) {
        if (call->operands.count != 2 || settings->head) {
            error_set(err, ERR_INPUT, "compare needs two suites, or --base REV");
            return fail_hint(err, "bench-run compare BASE_SUITE HEAD_SUITE, or bench-run compare SUITE --base main");
        }
        base.suites = STRINGS(call->arena, call->operands.items[0]);
        head.suites = operands_from(call, 1);
    }
    struct run_options options = options_of(call, DEFAULT_PAIRED_TIME);
    struct session *session = NULL;
    struct order order;
    if (!take_order(call, &order, ORDER_COMPARE, err)) return false;
    order.base = base;
    order.head = head;
    options.report.unstored = true;
    return (settings->head || suites_check(call->operands, err)) &&
           open_session(&session, call, options, head.suites, err) && check_waivers(session, settings->head, err) &&
           (order.machines.count ? dispatch_run(session, order, err) : compare_run(session, base, head, err)) &&
           conclude(call, session);
}

bool command_bisect(struct cli_call *call, struct error *err) {
    struct run_options options = options_of(call, DEFAULT_PAIRED_TIME);
    struct session *session = NULL;
    struct order order;
    options.report.unstored = true;
    return take_order(call, &order, ORDER_BISECT, err) &&
           open_session(&session, call, options, operands_from(call, 1), err) &&
           (order.machines.count ? dispatch_run(session, order, err) : bisect_run(session, order.range, err)) &&
           conclude(call, session);
}

bool command_profile(struct cli_call *call, struct error *err) {
    const struct settings *settings = call->settings;
    struct run_options options = options_of(call, DEFAULT_TIME);
    struct strings tool = call->operands.count > 1 ? operands_from(call, 1)
                                                   : STRINGS(call->arena, "perf", "record", "-o", "perf.data", "--");
    struct session *session = NULL;
    options.report.unstored = true;
    return open_session(&session, call, options, STRINGS(call->arena, call->operands.items[0]), err) &&
           profile_run(session, settings->revision, tool, err) && conclude(call, session);
}

bool command_flush(struct cli_call *call, struct error *err) {
    const struct run_options *options = &((const struct settings *)call->settings)->run;
    struct flush_counts counts = {0};
    if (!options->report.upload) return fail(err, ERR_INPUT, "flush needs --upload URL");
    interrupt_install();
    if (!upload_check_url(options->report.upload, err)) return false;
    struct flush_pace pace = {.wait = options->report.upload_wait, .log = stderr};
    bool ok = spool_flush(&counts, options->data, options->report.upload, getenv("BENCH_TOKEN"), &pace, err);
    printf("%zu uploaded, %zu refused, %zu waiting\n", counts.sent, counts.refused, counts.waiting);
    return ok;
}

/* Some kinds' cases are known only from what a build made. */
static bool list_built(struct cli_call *call, struct strings *ids, struct error *err) {
    struct session *session = NULL;
    struct revision revision;
    if (!open_session(&session, call, options_of(call, DEFAULT_TIME), call->operands, err) ||
        !session_take_turn(session, err))
        return false;
    bool ok = revision_open(&revision, call->arena, session, session->suites, NULL, err);
    session_end_turn(session);
    *ids = (struct strings){0};
    for (size_t i = 0; ok && i < revision.task_count; i++) {
        const struct bench_case *bench = revision.tasks[i].bench;
        if (!bench->problem) strings_push(call->arena, ids, bench->id);
        if (!bench->problem) continue;
        fprintf(stderr, "%s: %s\n", bench->id, error_message(call->arena, bench->problem));
        session->failed |= bench->problem->kind != ERR_SKIPPED;
    }
    return ok && (revision.task_count || fail_no_match(session->options.filters, err)) && conclude(call, session);
}

bool command_list(struct cli_call *call, struct error *err) {
    struct strings filters = ((const struct settings *)call->settings)->run.filters, ids = {0};
    struct topology topology;
    bool needs_build = false;
    if (!topology_load(call->arena, &topology, err)) return false;
    for (size_t i = 0; i < call->operands.count; i++) {
        struct suite *suite = NULL;
        if (!suite_load(call->arena, &suite, call->operands.items[i], NULL, topology_core_count(&topology), err))
            return false;
        for (const struct bench_case *bench = suite->cases; bench < suite->cases + suite->case_count; bench++) {
            needs_build |= discovery_is_wanted(filters, bench);
            if (filters_match(filters, bench->id)) strings_push(call->arena, &ids, bench->id);
        }
    }
    if (needs_build && !list_built(call, &ids, err)) return false;
    for (size_t i = 0; i < ids.count; i++) puts(ids.items[i]);
    return ids.count || needs_build || fail_no_match(filters, err);
}
