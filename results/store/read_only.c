/* Reading a store that this process may not write, while its owner may be writing it.
 *
 * SQLite shares a store between processes through two files beside it: the log (-wal) and the log's index (-shm). If
 * both are there, it reads safely without writing. If one is missing, it would fail to make it, or leave one that the
 * owner cannot write. So it is then told to do without locks, and read_only_check() notices if the file changes. */
#include "results/store/parts.h"

#include "base/file.h"

#include <fcntl.h>
#include <unistd.h>

/* The bytes on which each reader holds a lock, by SQLite's file format. */
enum { SHARED_LOCK_START = (1 << 30) + 2, SHARED_LOCK_SIZE = 510 };

bool read_only_applies(struct store *store) {
    struct arena *arena = &store->arena;
    const char *paths[] = {path_parent(arena, store->path), store->path, arena_printf(arena, "%s-wal", store->path),
                           arena_printf(arena, "%s-shm", store->path)};
    for (size_t i = 0; i < ARRAY_LEN(paths); i++)
        if (file_exists(paths[i]) && access(paths[i], W_OK) != 0) return file_exists(store->path);
    return false;
}

static void close_file(void *file) {
    fclose(file);
}

/* While a reader has this lock, a writer that closes the store neither checkpoints the log nor removes it. */
static bool lock_as_reader(struct store *store, struct stat *info) {
    struct flock lock = {.l_type = F_RDLCK, .l_start = SHARED_LOCK_START, .l_len = SHARED_LOCK_SIZE};
    FILE *file = fopen(store->path, "re");
    if (file) fcntl(fileno(arena_own(&store->arena, file, close_file)), F_OFD_SETLKW, &lock);
    return file && fstat(fileno(file), info) == 0;
}

bool read_only_connect(struct store *store, struct error *err) {
    struct arena *arena = &store->arena;
    struct stat info;
    const char *path = lock_as_reader(store, &info) ? path_resolve(arena, store->path) : NULL;
    if (!path) return fail_errno(err, "cannot read the store %s", store->path);
    bool has_log = !file_is_absent(arena_printf(arena, "%s-wal", path));
    bool shared = has_log && !file_is_absent(arena_printf(arena, "%s-shm", path));
    if (!shared) store->unlocked_at = info.st_mtim;
    const char *escaped =
        text_replace(arena, text_replace(arena, text_replace(arena, path, "%", "%25"), "?", "%3f"), "#", "%23");
    const char *uri = arena_printf(arena, "file://%s?%s", escaped,
                                   shared    ? "readonly_shm=1"
                                   : has_log ? "vfs=unix-none"
                                             : "immutable=1");
    if (!sql_connect(store, uri, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, err)) return false;
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    /* In exclusive mode SQLite keeps the log's index in memory. */
    return (shared || sql_script(store, "PRAGMA locking_mode = EXCLUSIVE", err)) &&
           sql_script(store, "PRAGMA temp_store = MEMORY; PRAGMA foreign_keys = ON; PRAGMA cache_size = -65536", err) &&
           schema_migrate(store, schema_migrations(), err);
}

bool read_only_check(struct store *store, struct error *err) {
    struct stat info;
    if (!store->unlocked_at.tv_sec && !store->unlocked_at.tv_nsec) return true;
    if (stat(store->path, &info) == 0 && !memcmp(&info.st_mtim, &store->unlocked_at, sizeof info.st_mtim)) return true;
    error_set(err, ERR_SYSTEM, "the store %s was rewritten while it was being read", store->path);
    return fail_hint(err, "try again");
}

/* A temporary table hides the stored one of its name from every statement. */
bool read_only_prepare_analysis(struct store *store, struct error *err) {
    static const char sql[] = "SELECT iif(type = 'table', 'CREATE TEMP' || substr(sql, length('CREATE') + 1)"
                              " || '; INSERT INTO temp.' || name || ' SELECT * FROM main.' || name, sql)"
                              " FROM main.sqlite_master WHERE tbl_name IN ('projects', 'analyses', 'findings')"
                              " AND sql NOT NULL ORDER BY type = 'index', tbl_name";
    struct strings steps;
    if (store->in_batch) return true;
    store->in_batch = store_begin_reading(store, err);
    return store->in_batch && sql_list(store, &store->arena, &steps, sql, NULL, err) &&
           sql_script(store, strings_join(&store->arena, steps, ";"), err);
}
