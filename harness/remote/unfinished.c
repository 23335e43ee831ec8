#include "harness/remote/parts.h"

#include "base/file.h"
#include "base/lock.h"
#include "base/map.h"
#include "results/runfile/read.h"

#include <fcntl.h>
#include <time.h>

/* Less than a day, so that a nightly run measures afresh though one machine stays down. */
enum { LIFETIME = 12 * 3600 };

static const char *lock_of(struct arena *arena, const char *folder) {
    return text_ends(folder, ".lock") ? folder : arena_printf(arena, "%s.lock", folder);
}

static bool remove_if_stale(const char *path, struct error *err) {
    SCRATCH_ARENA(arena);
    struct stat info;
    bool is_stale = (stat(path_join(&arena, path, "order"), &info) == 0 || stat(path, &info) == 0) &&
                    time(NULL) - info.st_mtime > LIFETIME &&
                    file_try_lock(&arena, &(bool){false}, lock_of(&arena, path), ERROR_IGNORED);
    return !is_stale || file_remove_tree(path, err);
}

static bool remove_stale(struct arena *arena, const char *folder, struct error *err) {
    struct strings names;
    if (!folder_make(folder, err) || !folder_list(arena, &names, folder, err)) return false;
    for (size_t i = 0; i < names.count; i++)
        if (!remove_if_stale(path_join(arena, folder, names.items[i]), err)) return false;
    return true;
}

bool unfinished_open(struct arena *arena, struct unfinished *unfinished, const char *data, const char *key, bool afresh,
                     struct error *err) {
    const char *all = path_join(arena, data, "unfinished");
    unfinished->folder = path_join(arena, all, key);
    unfinished->order_file = path_join(arena, unfinished->folder, "order");
    if (!remove_stale(arena, all, err) ||
        !file_lock(arena, lock_of(arena, unfinished->folder),
                   "Waiting for the same command to finish in another process", err) ||
        (afresh && !unfinished_forget(unfinished, err)))
        return false;
    unfinished->order = file_read_value(arena, unfinished->order_file);
    unfinished->is_first_try = !unfinished->order || !*unfinished->order;
    if (!unfinished->is_first_try) return true;
    unfinished->order = hash_random_hex(arena, 8);
    return folder_make(unfinished->folder, err) &&
           file_write(unfinished->order_file, unfinished->order, strlen(unfinished->order), err);
}

void unfinished_leave(const struct unfinished *unfinished) {
    if (unfinished->is_first_try) utimensat(AT_FDCWD, unfinished->order_file, NULL, 0);
}

/* What a machine did before its file was mended does not count. */
static const char *folder_of(struct arena *arena, const struct unfinished *unfinished,
                             const struct lab_machine *machine) {
    return arena_printf(arena, "%s/%s-%.12s", unfinished->folder, machine->name, machine->digest.hex);
}

bool unfinished_keep(const struct unfinished *unfinished, const struct lab_machine *machine, const char *run_id,
                     const char *text, struct error *err) {
    SCRATCH_ARENA(arena);
    const char *folder = folder_of(&arena, unfinished, machine);
    const char *name = run_id ? arena_printf(&arena, "%s.json", run_id) : "outcome";
    return folder_make(folder, err) && file_write_durably(path_join(&arena, folder, name), text, strlen(text), err);
}

/* Gives `whole` each case of the run that it lacks. All else becomes the run's, until one is not interrupted. */
static void merge(struct arena *arena, struct run *whole, struct map *seen, const struct run *run) {
    struct run merged = !whole->id || whole->interrupted ? *run : *whole;
    merged.cases = whole->cases;
    merged.case_count = whole->case_count;
    for (size_t i = 0; i < run->case_count; i++) {
        if (!map_get(seen, run->cases[i].id)) *ARENA_PUSH(arena, merged.cases, merged.case_count) = run->cases[i];
        map_put(arena, seen, run->cases[i].id, seen);
    }
    *whole = merged;
}

bool unfinished_recall(struct arena *arena, struct outcome *outcome, bool *is_finished,
                       const struct unfinished *unfinished, const struct lab_machine *machine, bool is_partial,
                       struct error *err) {
    const char *folder = folder_of(arena, unfinished, machine), *path = path_join(arena, folder, "outcome");
    struct run *whole = arena_alloc(arena, 1, sizeof *whole), run;
    struct strings ids = {0};
    struct map seen = {0};
    json_t *kept = NULL;
    char *text = NULL;
    if (!folder_list_stems(arena, &ids, folder, ".json", err) ||
        (!file_is_absent(path) && !json_read_file(arena, &kept, path, err)))
        return false;
    /* The ids sort by time. */
    for (size_t i = 0, length = 0; i < ids.count; i++) {
        if (!file_read(arena, &text, &length, arena_printf(arena, "%s/%s.json", folder, ids.items[i]), RUN_SIZE_LIMIT,
                       err) ||
            !run_parse(arena, &run, text, length, err))
            return false;
        merge(arena, whole, &seen, &run);
    }
    /* An outcome beside a run: an agent was killed after its last case, and the next found nothing left to measure. */
    if (ids.count > 1 || (ids.count && kept)) {
        whole->interrupted &= !kept;
        whole->id = arena_printf(arena, "%s-whole", whole->id);
        whole->partial = is_partial;
        text = run_format(arena, whole);
    }
    *outcome = outcome_read(arena, kept);
    outcome->run = ids.count ? whole : NULL;
    outcome->run_text = text;
    *is_finished = kept || (ids.count && !whole->interrupted);
    return true;
}

bool unfinished_forget(const struct unfinished *unfinished, struct error *err) {
    return file_remove_tree(unfinished->folder, err);
}
