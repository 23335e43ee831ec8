#include "harness/remote/journal.h"

#include "base/file.h"
#include "base/lock.h"

#include <fcntl.h>
#include <time.h>

/* Less than a day, so that a nightly run measures afresh though one machine stays down. */
enum { LIFETIME = 12 * 3600, LARGEST_TEXT = 64 << 20 };

static const char *lock_of(struct arena *arena, const char *folder) {
    return text_ends(folder, ".lock") ? folder : arena_printf(arena, "%s.lock", folder);
}

static bool remove_if_stale(const char *path, struct error *err) {
    struct arena arena = {0};
    struct error in_use;
    struct stat info;
    bool is_stale = (stat(path_join(&arena, path, "order"), &info) == 0 || stat(path, &info) == 0) &&
                    time(NULL) - info.st_mtime > LIFETIME &&
                    file_try_lock(&arena, &(bool){false}, lock_of(&arena, path), &in_use);
    bool ok = !is_stale || file_remove_tree(path, err);
    arena_free(&arena);
    return ok;
}

static bool remove_stale(struct arena *arena, const char *folder, struct error *err) {
    struct strings names;
    if (!folder_make(folder, err) || !folder_list(arena, &names, folder, err)) return false;
    for (size_t i = 0; i < names.count; i++)
        if (!remove_if_stale(path_join(arena, folder, names.items[i]), err)) return false;
    return true;
}

bool journal_open(struct arena *arena, struct journal *journal, const char *data, const char *key, bool afresh,
                  struct error *err) {
    const char *all = path_join(arena, data, "unfinished");
    journal->folder = path_join(arena, all, key);
    journal->order_file = path_join(arena, journal->folder, "order");
    if (!remove_stale(arena, all, err) ||
        !file_lock(arena, lock_of(arena, journal->folder), "Waiting for the same command to finish in another process",
                   err) ||
        (afresh && !journal_forget(journal, err)))
        return false;
    journal->order = file_read_value(arena, journal->order_file);
    journal->is_first_try = !journal->order || !*journal->order;
    if (!journal->is_first_try) return true;
    journal->order = hash_random_hex(arena, 8);
    return folder_make(journal->folder, err) &&
           file_write(journal->order_file, journal->order, strlen(journal->order), err);
}

void journal_leave(const struct journal *journal) {
    if (journal->is_first_try) utimensat(AT_FDCWD, journal->order_file, NULL, 0);
}

/* What a machine did before its file was mended does not count. */
static const char *folder_of(struct arena *arena, const struct journal *journal, const struct lab_machine *machine) {
    return arena_printf(arena, "%s/%s-%.12s", journal->folder, machine->name, machine->digest.hex);
}

bool journal_write(const struct journal *journal, const struct lab_machine *machine, const char *name, const char *text,
                   struct error *err) {
    struct arena arena = {0};
    const char *folder = folder_of(&arena, journal, machine);
    bool ok = folder_make(folder, err) &&
              file_write_durably(arena_printf(&arena, "%s/%s.json", folder, name), text, strlen(text), err);
    arena_free(&arena);
    return ok;
}

/* The names are those of runs, which sort by time. */
bool journal_read(struct arena *arena, struct strings *texts, const struct journal *journal,
                  const struct lab_machine *machine, struct error *err) {
    const char *folder = folder_of(arena, journal, machine);
    struct strings names = {0};
    *texts = (struct strings){0};
    if (file_exists(folder) && !folder_list(arena, &names, folder, err)) return false;
    for (size_t i = 0; i < names.count; i++) {
        char *text = NULL;
        if (!text_ends(names.items[i], ".json")) continue;
        if (!file_read(arena, &text, NULL, path_join(arena, folder, names.items[i]), LARGEST_TEXT, err)) return false;
        strings_push(arena, texts, text);
    }
    return true;
}

bool journal_forget(const struct journal *journal, struct error *err) {
    return file_remove_tree(journal->folder, err);
}
