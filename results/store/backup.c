/* Backups of the store. */
#include "results/store/upkeep.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/partial.h"
#include "results/store/parts.h"

#include <endian.h>
#include <stdlib.h>
#include <unistd.h>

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

static bool back_up(struct arena *arena, struct store *store, const char *path, struct error *err) {
    bool printed = text_equal(path, "-");
    if (!printed && !check_replaceable(arena, path, err)) return false;
    const char *folder = path_resolve(arena, path_parent(arena, printed ? store->path : path));
    if (!folder) return fail(err, ERR_INPUT, "the folder %s does not exist", path_parent(arena, path));
    if (printed && store->mode == STORE_READ_ONLY) folder = getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir;
    const struct partial_file *copy = partial_create(arena, folder, 0600);
    if (!copy) return fail_errno(err, "cannot write in %s", folder);
    if (!sql_run(store, NULL, "VACUUM INTO ?", VALUES(sql_text(copy->path)), err))
        return store->last_failure == SQLITE_FULL && fail(err, ERR_SYSTEM, "%s has no room for the copy", folder);
    if (!check_copy(copy->path, err)) return false;
    if (printed) return print_copy(copy->fd, err);
    return partial_install(arena, copy, path, true) || fail_errno(err, "cannot write %s", path);
}

bool store_back_up(struct store *store, const char *path, struct error *err) {
    SCRATCH_ARENA(arena);
    store_stop_on_interrupt(store);
    return back_up(&arena, store, path, err) || (interrupt_check(err) && fail_context(err, "backing up to %s", path));
}
