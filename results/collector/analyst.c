#include "results/collector/analyst.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "results/changes/changes.h"
#include "results/collector/ticker.h"
#include "results/store/upkeep.h"

#include <math.h>

/* In seconds. Uploads wait while the log is folded, so that may not wait long for a reader, nor be tried often. */
static const double LEAST_REST = 0.5, REST_AFTER_FAILURE = 5, STORE_WAIT = 2, LONGEST_AWAIT = 15;
/* Uploads get this many times the time that an analysis took. */
static const double REST_PER_WORK = 3;

struct analyst {
    FILE *log;
    const struct pool *writer;
    struct store *store;
    struct ticker *ticker;
    _Atomic uint64_t begun, ended; /* rounds */
    double next_fold;
    bool failing;
};

static double work(void *context) {
    struct analyst *analyst = context;
    struct error err;
    double start = clock_now();
    analyst->begun++;
    bool ok = store_check(analyst->store, &err) && store_analyse(analyst->store, &err);
    analyst->ended++;
    if (!ok && !analyst->failing && !interrupt_signal()) fprintf(analyst->log, "analysis is behind: %s\n", err.cause);
    analyst->failing = !ok;
    if (start > analyst->next_fold && store_log_is_long(analyst->store) && !store_fold_log(analyst->store, &err))
        analyst->next_fold = clock_now() + 2 * REST_AFTER_FAILURE;
    return ok ? fmax(LEAST_REST, REST_PER_WORK * (clock_now() - start)) : REST_AFTER_FAILURE;
}

bool analyst_start(struct arena *arena, struct analyst **out, const struct collector_settings *settings,
                   const struct pool *writer, struct error *err) {
    struct analyst *analyst = *out = arena_alloc(arena, 1, sizeof *analyst);
    struct pool *own = NULL;
    struct error ignored;
    if (!pool_open(arena, &own, 1, store_open, settings->data_folder, err)) return false;
    analyst->log = settings->log;
    analyst->writer = writer;
    analyst->store = pool_borrow(own, 0);
    store_set_wait(analyst->store, STORE_WAIT);
    store_heed_interrupts(analyst->store);
    /* A collector that was killed may have written a run to the log and not yet synced it. We would acknowledge that
     * run as a repeat, writing nothing. Folding syncs the log first, so it serves even if it then fails. */
    store_fold_log(analyst->store, &ignored);
    return ticker_start(arena, &analyst->ticker, work, analyst, err);
}

void analyst_await(struct analyst *analyst) {
    if (pool_in_demand(analyst->writer)) return;
    uint64_t round = analyst->begun + 1;
    double deadline = clock_now() + LONGEST_AWAIT;
    ticker_wake(analyst->ticker);
    while (analyst->ended < round && !pool_in_demand(analyst->writer) && clock_now() < deadline) clock_sleep(0.0005);
}
