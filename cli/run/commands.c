#include "cli/run/commands.h"

#include "base/interrupt.h"
#include "harness/workflow/history.h"
#include "harness/workflow/run.h"
#include "reporters/upload.h"

#include <stdlib.h>

/* The session outlives the command: the progress line and the cache keep pointers into it. */
static bool open_session(struct session **session, struct cli_call *call, size_t first_suite, struct error *err) {
    const struct settings *settings = call->settings;
    *session = arena_alloc(call->arena, 1, sizeof **session);
    return session_open(*session, call->arena, &settings->run,
                        strings_from(call->arena, call->operands.items + first_suite), err);
}

static bool conclude(struct cli_call *call, const struct session *session) {
    call->status = session->failed ? EXIT_CASE_FAILED : EXIT_FINE;
    return true;
}

bool command_measure(struct cli_call *call, struct error *err) {
    struct session *session = NULL;
    /* A mistake in a suite should show at once, before a folder is made or the machine is waited for. */
    return suites_check(call->operands, err) && open_session(&session, call, 0, err) &&
           run_working_tree(session, err) && conclude(call, session);
}

bool command_history(struct cli_call *call, struct error *err) {
    const struct settings *settings = call->settings;
    struct session *session = NULL;
    return open_session(&session, call, 1, err) &&
           history_run(session, call->operands.items[0], settings->again, err) && conclude(call, session);
}

bool command_flush(struct cli_call *call, struct error *err) {
    const struct run_options *options = &((const struct settings *)call->settings)->run;
    struct flush_counts counts = {0};
    if (!options->report.upload) return fail(err, ERR_INPUT, "flush needs --upload URL");
    interrupt_install();
    if (!upload_check_url(options->report.upload, err)) return false;
    bool ok = spool_flush(&counts, options->data, options->report.upload, getenv("BENCH_TOKEN"), err);
    printf("%zu uploaded, %zu refused, %zu waiting\n", counts.sent, counts.refused, counts.waiting);
    return ok;
}

bool command_list(struct cli_call *call, struct error *err) {
    struct strings filters = ((const struct settings *)call->settings)->run.filters, ids = {0};
    struct topology topology;
    if (!topology_load(call->arena, &topology, err)) return false;
    for (size_t i = 0; i < call->operands.count; i++) {
        struct suite *suite = NULL;
        if (!suite_load(call->arena, &suite, call->operands.items[i], NULL, topology_core_count(&topology), err))
            return false;
        for (size_t j = 0; j < suite->case_count; j++)
            if (filters_match(filters, suite->cases[j].id)) strings_push(call->arena, &ids, suite->cases[j].id);
    }
    for (size_t i = 0; i < ids.count; i++) puts(ids.items[i]);
    return ids.count || fail_no_match(filters, err);
}
