#include "results/collector/parts.h"

#include "base/interrupt.h"
#include "results/changes/changes.h"

#include <math.h>

/* In seconds. Uploads wait during a checkpoint, so it may not wait long for a reader, nor be tried often. */
static const double LEAST_PAUSE = 0.5, PAUSE_AFTER_FAILURE = 5, STORE_WAIT = 2, LONGEST_AWAIT = 15;
/* Uploads get this many times the time that an analysis took. */
static const double PAUSE_PER_WORK = 3;

struct analyser {
    FILE *log;
    const struct pool *writer;
    struct store *store;
    struct ticker *ticker;
    _Atomic uint64_t begun, ended; /* rounds */
    double next_checkpoint;
    bool failing;
};

static double work(void *context) {
    struct analyser *analyser = context;
    struct error err;
    double start = clock_now();
    analyser->begun++;
    bool ok = store_check(analyser->store, &err) && changes_analyse(analyser->store, &err);
    analyser->ended++;
    if (!ok && !analyser->failing && !interrupt_signal()) fprintf(analyser->log, "analysis is behind: %s\n", err.cause);
    analyser->failing = !ok;
    if (start > analyser->next_checkpoint && store_log_is_long(analyser->store) &&
        !store_checkpoint(analyser->store, &err))
        analyser->next_checkpoint = clock_now() + 2 * PAUSE_AFTER_FAILURE;
    return ok ? fmax(LEAST_PAUSE, PAUSE_PER_WORK * (clock_now() - start)) : PAUSE_AFTER_FAILURE;
}

bool analyser_start(struct arena *arena, struct analyser **out, const struct collector_settings *settings,
                    const struct pool *writer, struct error *err) {
    struct analyser *analyser = *out = arena_alloc(arena, 1, sizeof *analyser);
    *analyser = (struct analyser){.log = settings->log, .writer = writer};
    if (!store_open(arena, &analyser->store, settings->data_folder, STORE_WRITABLE, err)) return false;
    store_set_wait(analyser->store, STORE_WAIT);
    store_stop_on_interrupt(analyser->store);
    /* A collector that was killed may have written a run to the log and not yet synced it. We would acknowledge that
     * run as a repeat, writing nothing. A checkpoint syncs the log first, so it serves even if it then fails. */
    store_checkpoint(analyser->store, ERROR_IGNORED);
    return ticker_start(arena, &analyser->ticker, work, analyser, err);
}

void analyser_await(struct analyser *analyser) {
    if (pool_in_demand(analyser->writer)) return;
    uint64_t round = analyser->begun + 1;
    double deadline = clock_now() + LONGEST_AWAIT;
    ticker_wake(analyser->ticker);
    while (analyser->ended < round && !pool_in_demand(analyser->writer) && clock_now() < deadline) clock_sleep(0.0005);
}
