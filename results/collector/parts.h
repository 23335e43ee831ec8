/* What the collector's files share below the level of a request. exchange.h has the rest. */
#pragma once

#include "base/clock.h"
#include "base/hash.h"
#include "results/collector/collector.h"
#include "results/store/upkeep.h"

#include <pthread.h>

struct analyser;
struct pool;
struct site_cache;
struct ticker;
struct watch;

/* quota.c: a counting semaphore for memory or request slots. Threads that wait are served in the order in which they
 * came. */

/* It lasts until the arena is freed. */
struct quota *quota_make(struct arena *arena, size_t amount);
/* False if so much was not free within `wait` seconds, which may be 0. */
bool quota_take(struct quota *quota, size_t amount, double wait);
void quota_give(struct quota *quota, size_t amount);

/* pool.c: a fixed number of handles on the store, shared by threads. A borrower has its handle alone until it returns
 * it. */

/* The handles last until the arena is freed. */
bool pool_open(struct arena *arena, struct pool **out, size_t count, const char *data_folder, enum store_mode mode,
               struct error *err);
/* NULL if none came free within `wait` seconds. */
struct store *pool_borrow(struct pool *pool, double wait);
void pool_return(struct pool *pool, struct store *store);
/* Whether any handle is borrowed or waited for. */
bool pool_in_demand(const struct pool *pool);

/* ticker.c: a thread that calls one function repeatedly, with a pause between calls. */

/* `task` returns the seconds until it is due again. Freeing the arena ends the thread, and waits for it. */
bool ticker_start(struct arena *arena, struct ticker **out, double (*task)(void *), void *context, struct error *err);
/* Ends the current pause, or skips the next one. */
void ticker_wake(struct ticker *ticker);

/* watch.c: deadlines for connections. libmicrohttpd closes only silent ones, and a client could send a byte now and
 * then for ever. */

enum { MOST_CONNECTIONS = 512 };

enum phase {
    PHASE_WAITING, /* for an acceptable request; these are closed first when connections run short */
    PHASE_MOVING,  /* a body that we want is coming, or a reply is going */
    PHASE_WORKING, /* the client waits for us, so it has no deadline */
};

/* It lasts until the arena is freed. */
bool watch_start(struct arena *arena, struct watch **out, double timeout, struct error *err);
/* A new connection is waiting. Remove it before its socket is closed. */
struct watched *watch_add(struct watch *watch, int socket);
void watch_remove(struct watched *watched);
/* Starts the timeout anew, and extends it for the bytes that are to be sent. */
void watch_enter(struct watched *watched, enum phase phase, size_t bytes);
/* Extends it for bytes that have come. */
void watch_received(struct watched *watched, size_t bytes);
/* Whether any connection is not merely waiting. */
bool watch_is_busy(struct watch *watch);

/* listen.c: the collector's listening socket. */

/* Listens on HOST:PORT, with an IPv6 host in brackets; port 0 picks a free one. *bound is where it then answers. */
bool listen_on(struct arena *arena, int *fd, const char **bound, const char *address, struct error *err);

/* shape.c: estimates what parsing a JSON text would take, without parsing it: the 3 bytes of "{}," become 250 in
 * memory. */

struct shape {
    size_t depth;
    size_t memory; /* no less than parsing and storing it takes */
};

/* Takes any bytes. */
struct shape body_measure(const char *text, size_t length);

/* cache.c: keeps the site's files that were served, until the store changes. Building one often means reading every
 * run. */

struct served_file {
    const char *type;
    const char *body;
    size_t length;
    bool compressed;
    struct digest hash; /* of the body before it was compressed */
};

/* Any number of threads may use it, until the arena is freed. */
bool cache_open(struct arena *arena, struct site_cache **out, const char *data_folder, struct error *err);
/* If it has the file, it calls `use`, which must not keep it, and returns true. *generation is for cache_put(). */
bool cache_get(struct site_cache *cache, uint64_t *generation, const char *key,
               void (*use)(void *, const struct served_file *), void *context);
/* Keeps a copy of a file that was built after cache_get() gave `generation`, unless it is outdated already or too
 * large. */
void cache_put(struct site_cache *cache, uint64_t generation, const char *key, const struct served_file *file);

/* analyser.c: the thread that analyses new runs and keeps the store's log short, so that a read never has to write. */

/* Starts the thread, which runs until the arena is freed. `writer` is the pool through which uploads are stored. */
bool analyser_start(struct arena *arena, struct analyser **out, const struct collector_settings *settings,
                    const struct pool *writer, struct error *err);
/* Returns when all that is stored has been analysed; or sooner, if uploads are being stored or it takes long. */
void analyser_await(struct analyser *analyser);

/* service.c: what all requests share: the store, and the quotas that bound the work in flight. */

/* Reads and writes are counted apart, so that neither can starve the other. */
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

/* Takes a slot for a write. NULL if none is free, or if this token has too many, which sets *over_limit. The id must
 * last until service_leave_write(). */
const char **service_enter_write(struct service *service, const char *token_id, bool *over_limit);
void service_leave_write(struct service *service, const char **slot);
