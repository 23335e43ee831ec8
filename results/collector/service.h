/* What all requests share: the store, and the quotas that bound the work in flight. */
#pragma once

#include "results/collector/analyser.h"
#include "results/collector/cache.h"
#include "results/collector/quota.h"

#include <pthread.h>

/* Reads and writes are counted apart, so that neither can crowd out the other. */
enum { MOST_READS = 128, MOST_WRITES = 128, MOST_WRITES_OF_TOKEN = 64, QUEUE_SECONDS = 10 };

struct service {
    const struct collector_settings *settings;
    struct pool *writer, *readers;
    struct pool *lookups; /* for tokens and health, which must not queue behind either */
    struct analyser *analyser;
    struct site_cache *cache;
    struct quota *reads, *bodies, *replies;
    size_t buffer_memory; /* the size of `bodies`, and of `replies` */
    size_t parse_memory;  /* for the one body that is being stored */
    pthread_mutex_t lock;
    const char *writing[MOST_WRITES]; /* under the lock: the id of each write's token, or NULL */
    _Atomic double failed_at;         /* when a write failed, if none has succeeded since; else 0 */
    _Atomic bool stopping;
};

/* It lasts until the arena is freed. */
bool service_open(struct arena *arena, struct service *service, const struct collector_settings *settings,
                  struct error *err);

/* Takes a slot for a write. NULL if none is free, or if this token has too many, which sets *crowding. The id must last
 * until service_leave_write(). */
const char **service_enter_write(struct service *service, const char *token_id, bool *crowding);
void service_leave_write(struct service *service, const char **place);
