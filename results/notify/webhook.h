/* Posts new changes to a URL, each at least once. A message enters the store's outbox in the transaction that finds
 * its changes new, and leaves it once the receiver has accepted it, so no restart or failing receiver loses one. */
#pragma once

#include "results/store/store.h"

struct webhook {
    struct store *store;
    const char *url;
    FILE *log;
    int64_t seen;    /* the state of the store when it was last looked at */
    double next_try; /* by clock_now() */
    double pause;    /* after the next failure */
};

/* A store's first webhook is not sent the changes so far. Only one process at a time can have a store's webhook,
 * until it frees the arena. */
bool webhook_open(struct arena *arena, struct webhook *webhook, struct store *store, const char *url, FILE *log,
                  struct error *err);
/* Call it often: it costs little while nothing happens. It may wait for the receiver, but holds no lock meanwhile.
 * Failures go to the log, and are tried again later. */
void webhook_poll(struct webhook *webhook);
