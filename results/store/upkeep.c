#include "results/store/upkeep.h"

#include "base/interrupt.h"
#include "results/store/parts.h"

#include <sys/stat.h>
#include <sys/statvfs.h>

/* SQLite starts the log again at 80 MB, if no reader is in the way. */
enum { LONGEST_LOG = 128 << 20 };

bool store_check(struct store *store, struct error *err) {
    int moved = 0;
    sqlite3_file_control(store->db, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    if (moved) return fail(err, ERR_SYSTEM, "%s was removed or replaced while in use", store->path);
    return schema_migrate(store, schema_migrations(), err);
}

const char *store_take_transient_failure(struct store *store) {
    int code = store->last_failure;
    store->last_failure = SQLITE_OK;
    if (code == SQLITE_FULL) return "the disk is full";
    if (code == SQLITE_IOERR) return "the disk is full or failing";
    return code == SQLITE_BUSY ? "another process is writing to the store" : NULL;
}

bool store_version(struct store *store, int64_t *version, struct error *err) {
    return sql_run(store, version, "PRAGMA data_version", NULL, err);
}

size_t store_free_space(const struct store *store) {
    struct statvfs disk;
    return statvfs(store->path, &disk) == 0 && disk.f_blocks ? disk.f_bavail * disk.f_frsize : SIZE_MAX;
}

bool store_log_is_long(const struct store *store) {
    struct stat log;
    if (stat(sqlite3_filename_wal(sqlite3_db_filename(store->db, "main")), &log) != 0) return false;
    /* A checkpoint needs as much room again, so it must come while there is some. */
    return log.st_size > LONGEST_LOG || (size_t)log.st_size > store_free_space(store) / 2;
}

bool store_checkpoint(struct store *store, struct error *err) {
    return sqlite3_wal_checkpoint_v2(store->db, "main", SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL) == SQLITE_OK ||
           sql_fail(store, err);
}

static int is_interrupted(void *context) {
    (void)context;
    return interrupt_signal();
}

void store_stop_on_interrupt(struct store *store) {
    sqlite3_progress_handler(store->db, 1000, is_interrupted, NULL);
}
