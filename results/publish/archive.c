#include "results/publish/parts.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "results/runfile/read.h"
#include "results/store/records.h"

static const char SUFFIX[] = ".json";

enum { RUNS, RECORDS, TYPE_COUNT };

static const struct document_type {
    const char *name;
    bool (*list)(struct store *store, struct arena *arena, struct strings *ids, struct error *err);
    bool (*find)(struct store *store, struct arena *arena, const char **text, const char *id, struct error *err);
    bool (*add)(struct store *store, enum store_outcome *outcome, const char *text, size_t length, struct error *err);
} types[TYPE_COUNT] = {
    [RUNS] = {"runs", store_run_ids, store_run_text, store_add_run},
    [RECORDS] = {"records", store_record_ids, store_record_text, store_add_record},
};

/* Comparing the bytes first spares parsing what has come before, which is nearly all. */
static bool read_file(struct store *store, const struct document_type *type, size_t *added, const char *path,
                      struct error *err) {
    SCRATCH_ARENA(arena);
    const char *known = NULL;
    enum store_outcome outcome = STORE_REPEAT;
    char *text = NULL;
    size_t length = 0;
    const char *id = arena_strndup(&arena, path_name(path), strlen(path_name(path)) - strlen(SUFFIX));
    bool ok = file_read(&arena, &text, &length, path, RUN_SIZE_LIMIT, err) &&
              type->find(store, &arena, &known, id, err) &&
              ((known && text_equal(known, text)) || type->add(store, &outcome, text, length, err));
    *added += ok && outcome == STORE_ADDED;
    return ok && (outcome != STORE_CONFLICT ||
                  fail(err, ERR_INPUT, "this store has other content under the same id, and each keeps its own"));
}

struct archive_reader {
    struct store *store;
    struct arena *arena;
    struct publication *result;
    const char *folder;
    double batch_end;
};

static bool read_subfolder(struct archive_reader *reader, const struct document_type *type, const char *subfolder,
                           struct error *err) {
    struct arena *arena = reader->arena;
    size_t *added = type == &types[RUNS] ? &reader->result->fetched.runs : &reader->result->fetched.records;
    struct strings names;
    if (!folder_list(arena, &names, subfolder, err)) return false;
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, subfolder, names.items[i]);
        if (!text_ends(path, SUFFIX)) continue;
        if (!interrupt_check(err)) return false;
        if (!read_file(reader->store, type, added, path, err)) {
            if (err->kind != ERR_INPUT) return false;
            const char *line = arena_printf(arena, "skipped %s: %s", path_below(reader->folder, path), err->cause);
            strings_push(arena, &reader->result->warnings, text_clean(arena, line));
        }
        if (clock_now() < reader->batch_end) continue;
        if (!store_end_batch(reader->store, true, err) || !store_begin_batch(reader->store, err)) return false;
        reader->batch_end = clock_now() + STORE_BATCH_SECONDS;
    }
    return true;
}

static bool read_folders(struct archive_reader *reader, struct error *err) {
    for (const struct document_type *type = types; type < types + TYPE_COUNT; type++) {
        const char *folder = path_join(reader->arena, reader->folder, type->name);
        struct strings subfolders = {0};
        if (file_is_folder(folder) && !folder_list(reader->arena, &subfolders, folder, err)) return false;
        for (size_t i = 0; i < subfolders.count; i++) {
            const char *subfolder = path_join(reader->arena, folder, subfolders.items[i]);
            if (file_is_folder(subfolder) && !read_subfolder(reader, type, subfolder, err)) return false;
        }
    }
    return true;
}

bool archive_read(struct store *store, struct arena *arena, struct publication *result, const char *folder,
                  struct error *err) {
    struct archive_reader reader = {store, arena, result, folder, clock_now() + STORE_BATCH_SECONDS};
    return store_begin_batch(store, err) && store_end_batch(store, read_folders(&reader, err), err);
}

static bool write_missing(struct store *store, const struct document_type *type, size_t *written, const char *folder,
                          struct error *err) {
    SCRATCH_ARENA(arena);
    struct strings ids;
    if (!type->list(store, &arena, &ids, err)) return false;
    for (size_t i = 0; i < ids.count && interrupt_check(err); i++) {
        SCRATCH_ARENA(scratch);
        const char *id = ids.items[i], *text = NULL;
        struct digest digest = hash_bytes(id, strlen(id));
        const char *path = arena_printf(&scratch, "%s/%s/%.2s/%s%s", folder, type->name, digest.hex, id, SUFFIX);
        if (file_exists(path)) continue;
        if (!type->find(store, &scratch, &text, id, err) || !folder_make(path_parent(&scratch, path), err) ||
            !file_write(path, text, strlen(text), err))
            return false;
        ++*written;
    }
    return interrupt_check(err);
}

bool archive_write(struct store *store, struct archive_counts *written, const char *folder, struct error *err) {
    *written = (struct archive_counts){0};
    return folder_make(folder, err) && write_missing(store, &types[RUNS], &written->runs, folder, err) &&
           write_missing(store, &types[RECORDS], &written->records, folder, err);
}
