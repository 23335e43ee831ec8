#include "results/publish/archive.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/interrupt.h"
#include "results/runfile/read.h"
#include "results/store/records.h"
#include "results/store/sql.h"

static const char SUFFIX[] = ".json";
static const double BATCH_SECONDS = 1;

enum { RUNS, RECORDS, SHELF_COUNT };

static const struct shelf {
    const char *name, *list, *find;
    bool (*add)(struct store *store, enum store_outcome *outcome, const char *text, size_t length, struct error *err);
} shelves[SHELF_COUNT] = {
    [RUNS] = {"runs", "SELECT id FROM runs", "SELECT text FROM runs JOIN run_files ON run = key WHERE id = ?",
              store_add_run},
    [RECORDS] = {"records", "SELECT id FROM records", "SELECT text FROM records WHERE id = ?", store_add_record},
};

static size_t *count_of(struct archive_counts *counts, const struct shelf *shelf) {
    return shelf == &shelves[RUNS] ? &counts->runs : &counts->records;
}

/* Comparing the bytes first spares parsing what has come before, which is nearly all. */
static bool read_file(struct store *store, const struct shelf *shelf, size_t *added, const char *path,
                      struct error *err) {
    struct arena arena = {0};
    struct strings known;
    enum store_outcome outcome = STORE_REPEAT;
    char *text = NULL;
    size_t length = 0;
    const char *id = arena_strndup(&arena, path_name(path), strlen(path_name(path)) - strlen(SUFFIX));
    bool ok = file_read(&arena, &text, &length, path, RUN_SIZE_LIMIT, err) &&
              sql_list(store, &arena, &known, shelf->find, VALUES(sql_text(id)), err) &&
              (strings_contain(known, text) || shelf->add(store, &outcome, text, length, err));
    *added += ok && outcome == STORE_ADDED;
    arena_free(&arena);
    return ok && (outcome != STORE_CONFLICT ||
                  fail(err, ERR_INPUT, "this store has other content under the same id, and each keeps its own"));
}

struct reading {
    struct store *store;
    struct arena *arena;
    struct archive_counts *added;
    struct strings *warnings;
    const char *folder;
    double batch_end;
};

static bool read_drawer(struct reading *reading, const struct shelf *shelf, const char *drawer, struct error *err) {
    struct arena *arena = reading->arena;
    struct strings names;
    if (!folder_list(arena, &names, drawer, err)) return false;
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, drawer, names.items[i]);
        if (!text_ends(path, SUFFIX)) continue;
        if (!interrupt_check(err)) return false;
        if (!read_file(reading->store, shelf, count_of(reading->added, shelf), path, err)) {
            if (err->kind != ERR_INPUT) return false;
            const char *line = arena_printf(arena, "skipped %s: %s", path_below(reading->folder, path), err->cause);
            strings_push(arena, reading->warnings, text_clean(arena, line));
        }
        if (clock_now() < reading->batch_end) continue;
        if (!store_end_batch(reading->store, true, err) || !store_begin_batch(reading->store, err)) return false;
        reading->batch_end = clock_now() + BATCH_SECONDS;
    }
    return true;
}

static bool read_shelves(struct reading *reading, struct error *err) {
    for (const struct shelf *shelf = shelves; shelf < shelves + SHELF_COUNT; shelf++) {
        const char *folder = path_join(reading->arena, reading->folder, shelf->name);
        struct strings drawers = {0};
        if (file_is_folder(folder) && !folder_list(reading->arena, &drawers, folder, err)) return false;
        for (size_t i = 0; i < drawers.count; i++) {
            const char *drawer = path_join(reading->arena, folder, drawers.items[i]);
            if (file_is_folder(drawer) && !read_drawer(reading, shelf, drawer, err)) return false;
        }
    }
    return true;
}

bool archive_read(struct store *store, struct arena *arena, struct archive_counts *added, struct strings *warnings,
                  const char *folder, struct error *err) {
    struct reading reading = {store, arena, added, warnings, folder, clock_now() + BATCH_SECONDS};
    return store_begin_batch(store, err) && store_end_batch(store, read_shelves(&reading, err), err);
}

static bool write_file(struct store *store, const struct shelf *shelf, size_t *written, const char *folder,
                       const char *id, struct error *err) {
    struct arena arena = {0};
    struct strings texts;
    struct digest digest = hash_bytes(id, strlen(id));
    const char *path = arena_printf(&arena, "%s/%s/%.2s/%s%s", folder, shelf->name, digest.hex, id, SUFFIX);
    bool is_new = !file_exists(path);
    bool ok = !is_new || (sql_list(store, &arena, &texts, shelf->find, VALUES(sql_text(id)), err) &&
                          folder_make(path_parent(&arena, path), err) &&
                          file_write(path, texts.items[0], strlen(texts.items[0]), err));
    *written += is_new;
    arena_free(&arena);
    return ok;
}

bool archive_write(struct store *store, struct archive_counts *written, const char *folder, struct error *err) {
    struct arena arena = {0};
    bool ok = folder_make(folder, err);
    *written = (struct archive_counts){0};
    for (const struct shelf *shelf = shelves; ok && shelf < shelves + SHELF_COUNT; shelf++) {
        struct strings ids;
        ok = sql_list(store, &arena, &ids, shelf->list, NULL, err);
        for (size_t i = 0; ok && i < ids.count; i++)
            ok = interrupt_check(err) && write_file(store, shelf, count_of(written, shelf), folder, ids.items[i], err);
    }
    arena_free(&arena);
    return ok;
}
