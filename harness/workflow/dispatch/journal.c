#include "harness/workflow/dispatch/journal.h"

#include "base/file.h"
#include "base/hash.h"

#include <time.h>

/* Less than a day, so that a nightly run measures afresh though one machine stays down. */
enum { LIFETIME = 12 * 3600, LARGEST_TEXT = 64 << 20 };

static bool remove_stale(struct arena *arena, const char *folder, struct error *err) {
    struct strings names;
    if (!folder_make(folder, err) || !folder_list(arena, &names, folder, err)) return false;
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, folder, names.items[i]);
        struct stat info;
        if (stat(path_join(arena, path, "order"), &info) != 0 && stat(path, &info) != 0) continue;
        if (time(NULL) - info.st_mtime > LIFETIME && !file_remove_tree(path, err)) return false;
    }
    return true;
}

bool journal_open(struct arena *arena, struct journal *journal, const char *data, const char *key, bool afresh,
                  struct error *err) {
    const char *all = path_join(arena, data, "unfinished");
    journal->folder = path_join(arena, all, key);
    if (!remove_stale(arena, all, err) || (afresh && !journal_forget(journal, err))) return false;
    const char *path = path_join(arena, journal->folder, "order");
    if ((journal->order = file_read_value(arena, path)) && *journal->order) return true;
    journal->order = hash_random_hex(arena, 8);
    return folder_make(journal->folder, err) && file_write(path, journal->order, strlen(journal->order), err);
}

bool journal_write(const struct journal *journal, const char *machine, const char *name, const char *text,
                   struct error *err) {
    struct arena arena = {0};
    const char *folder = arena_printf(&arena, "%s/of-%s", journal->folder, machine);
    bool ok = folder_make(folder, err) &&
              file_write_durably(arena_printf(&arena, "%s/%s.json", folder, name), text, strlen(text), err);
    arena_free(&arena);
    return ok;
}

/* The names are those of runs, which sort by time. */
bool journal_read(struct arena *arena, struct strings *texts, const struct journal *journal, const char *machine,
                  struct error *err) {
    const char *folder = arena_printf(arena, "%s/of-%s", journal->folder, machine);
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
