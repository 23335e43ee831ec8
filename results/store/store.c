#include "results/store/store.h"

#include "base/clock.h"
#include "base/file.h"
#include "results/store/schema.h"
#include "results/store/sql.h"

#include <stdlib.h>

enum { WAIT_SECONDS = 30 };

/* Of two processes that turn a new store to WAL together, one is refused at once, whatever its busy timeout. */
static bool use_wal(struct store *store, struct error *err) {
    double deadline = clock_now() + WAIT_SECONDS;
    while (!sql_script(store, "PRAGMA journal_mode = WAL", err)) {
        if (sqlite3_errcode(store->db) != SQLITE_BUSY || clock_now() > deadline) return false;
        clock_sleep(0.01);
    }
    return true;
}

/* SQLite's own handler soon looks only ten times a second, and misses every gap that a busy collector leaves. */
static int await_writer(void *context, int tries) {
    struct store *store = context;
    if (!tries) store->waiting_since = clock_now();
    clock_sleep(0.002);
    return clock_now() < store->waiting_since + store->wait;
}

bool sql_connect(struct store *store, const char *name, int flags, struct error *err) {
    if (sqlite3_open_v2(name, &store->db, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK) return sql_fail(store, err);
    sqlite3_busy_handler(store->db, await_writer, store);
    return true;
}

static bool connect_writer(struct store *store, const char *data_folder, struct error *err) {
    /* A run adds a row to a page of each case, so the cache and the log must hold thousands of pages. */
    static const char settings[] = "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
                                   "PRAGMA cache_size = -65536; PRAGMA wal_autocheckpoint = 20000;";
    const char *folder = NULL;
    if (!folder_make_data(&store->arena, &folder, data_folder, err)) return false;
    store->path = path_join(&store->arena, folder, STORE_FILE);
    return sql_connect(store, store->path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, err) && use_wal(store, err) &&
           sql_script(store, settings, err) && schema_migrate(store, schema_migrations(), err);
}

static bool open_as(enum store_mode mode, struct store **out, const char *data_folder, struct error *err) {
    struct store *store = checked(calloc(1, sizeof *store));
    store->path = path_join(&store->arena, data_folder, STORE_FILE);
    store->mode = mode == STORE_READ_ONLY && !read_only_applies(store) ? STORE_WRITABLE : mode;
    store->wait = WAIT_SECONDS;
    bool ok = store->mode == STORE_WRITABLE  ? connect_writer(store, data_folder, err)
              : store->mode == STORE_REPLICA ? sql_connect(store, store->path, SQLITE_OPEN_READONLY, err)
                                             : read_only_connect(store, err);
    if (!ok) store_close(store);
    *out = ok ? store : NULL;
    return ok;
}

bool store_open(struct store **out, const char *data_folder, struct error *err) {
    return open_as(STORE_WRITABLE, out, data_folder, err);
}

bool store_open_to_read(struct store **out, const char *data_folder, struct error *err) {
    return open_as(STORE_READ_ONLY, out, data_folder, err);
}

bool store_open_replica(struct store **out, const char *data_folder, struct error *err) {
    return open_as(STORE_REPLICA, out, data_folder, err);
}

void store_set_wait(struct store *store, double seconds) {
    store->wait = seconds;
}

void store_close(struct store *store) {
    if (!store) return;
    arena_free(&store->arena);
    sqlite3_close(store->db);
    free(store);
}

const char *store_path(const struct store *store) {
    return store->path;
}
