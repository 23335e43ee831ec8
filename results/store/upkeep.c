#include "results/store/upkeep.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "results/store/schema.h"
#include "results/store/sql.h"

#include <endian.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* SQLite starts the log again at 80 MB, if no reader is in the way. */
enum { LONGEST_LOG = 128 << 20 };

bool store_check(struct store *store, struct error *err) {
    int moved = 0;
    sqlite3_file_control(store->db, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    if (moved) return fail(err, ERR_SYSTEM, "%s was removed or replaced while in use", store->path);
    return schema_migrate(store, schema_migrations(), err);
}

const char *store_take_passing_failure(struct store *store) {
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
    /* Folding needs as much room again, so it must come while there is some. */
    return log.st_size > LONGEST_LOG || (size_t)log.st_size > store_free_space(store) / 2;
}

bool store_fold_log(struct store *store, struct error *err) {
    return sqlite3_wal_checkpoint_v2(store->db, "main", SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL) == SQLITE_OK ||
           sql_fail(store, err);
}

static int is_interrupted(void *context) {
    (void)context;
    return interrupt_signal();
}

void store_heed_interrupts(struct store *store) {
    sqlite3_progress_handler(store->db, 1000, is_interrupted, NULL);
}

/* By SQLite's file header. A store that was ever opened for use has a write-ahead log, which a backup has not. */
static bool is_backup(const char *path) {
    enum { WRITE_VERSION_AT = 18, WITHOUT_LOG = 1, APPLICATION_ID_AT = 68 };
    static const char MAGIC[] = "SQLite format 3";
    uint32_t id = htobe32(SCHEMA_APPLICATION_ID);
    char header[APPLICATION_ID_AT + sizeof id];
    FILE *file = fopen(path, "rbe");
    bool whole = file && fread(header, sizeof header, 1, file) == 1;
    if (file) fclose(file);
    return whole && memcmp(header, MAGIC, sizeof MAGIC) == 0 && header[WRITE_VERSION_AT] == WITHOUT_LOG &&
           memcmp(header + APPLICATION_ID_AT, &id, sizeof id) == 0;
}

static bool check_replaceable(struct arena *arena, const char *path, struct error *err) {
    struct stat info;
    if (file_exists(arena_printf(arena, "%s-wal", path)))
        return fail(err, ERR_INPUT, "%s is a store that is in use, or was not closed", path);
    if (lstat(path, &info) != 0 || (S_ISREG(info.st_mode) && (!info.st_size || is_backup(path)))) return true;
    error_set(err, ERR_INPUT, "%s exists, and is not an earlier backup", path);
    return fail_hint(err, "name another file, or remove that one");
}

static bool check_copy(const char *path, struct error *err) {
    struct store copy = {.path = path};
    int64_t faults = 0;
    bool ok = (sqlite3_open_v2(path, &copy.db, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK || sql_fail(&copy, err)) &&
              sql_run(&copy, &faults, "SELECT count(*) FROM pragma_quick_check WHERE quick_check != 'ok'", NULL, err) &&
              (!faults || fail(err, ERR_SYSTEM, "the copy is damaged"));
    arena_free(&copy.arena);
    sqlite3_close(copy.db);
    return ok;
}

static bool print_copy(int fd, struct error *err) {
    char chunk[1 << 16];
    ssize_t size = 0;
    while ((size = read(fd, chunk, sizeof chunk)) > 0 && fwrite(chunk, (size_t)size, 1, stdout) == 1) continue;
    return (size == 0 && fflush(stdout) == 0) || fail_errno(err, "cannot write to standard output");
}

static bool install_copy(int fd, const char *partial, const char *folder, const char *path, struct error *err) {
    int folder_fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool ok = (folder_fd >= 0 && fsync(fd) == 0 && rename(partial, path) == 0 && fsync(folder_fd) == 0) ||
              fail_errno(err, "cannot write %s", path);
    if (folder_fd >= 0) close(folder_fd);
    return ok;
}

static bool back_up(struct arena *arena, struct store *store, const char *path, struct error *err) {
    bool printed = text_equal(path, "-");
    if (!printed && !check_replaceable(arena, path, err)) return false;
    const char *folder = path_resolve(arena, path_parent(arena, printed ? store->path : path));
    if (!folder) return fail(err, ERR_INPUT, "the folder %s does not exist", path_parent(arena, path));
    char *partial = path_join(arena, folder, ".partial-XXXXXX");
    int fd = mkostemp(partial, O_CLOEXEC);
    if (fd < 0) return fail_errno(err, "cannot write in %s", folder);
    bool ok = sql_run(store, NULL, "VACUUM INTO ?", VALUES(sql_text(partial)), err) && check_copy(partial, err) &&
              (printed ? print_copy(fd, err) : install_copy(fd, partial, folder, path, err));
    if (!ok && store->last_failure == SQLITE_FULL) error_set(err, ERR_SYSTEM, "%s has no room for the copy", folder);
    close(fd);
    if (!ok || printed) unlink(partial);
    return ok;
}

bool store_back_up(struct store *store, const char *path, struct error *err) {
    struct arena arena = {0};
    store_heed_interrupts(store);
    bool ok =
        back_up(&arena, store, path, err) || (interrupt_check(err) && fail_context(err, "backing up to %s", path));
    arena_free(&arena);
    return ok;
}
