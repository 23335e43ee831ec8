/* The build cache's size limit. Weighing a full cache takes seconds, so a note beside it holds its size. A run takes
 * the note away before its first step and writes it back at its end, so that one that is killed leaves none. */
#include "harness/build/cache.h"

#include <stdlib.h>
#include <unistd.h>

/* A cache that is full is trimmed to this share of its limit, so that the next runs need not weigh it. */
static const double TRIMMED_SHARE = 0.9;

struct entry {
    const char *path;
    double used; /* 0 for one without a manifest, which nothing will use again */
    uint64_t bytes;
};

struct entries {
    struct entry *items;
    size_t count;
    uint64_t bytes;
};

static const char *note_path(struct arena *arena, const struct cache *cache) {
    return arena_printf(arena, "%s.size", cache->folder);
}

void cache_note_entry(struct cache *cache, const char *entry) {
    SCRATCH_ARENA(arena);
    if (!cache->new_entries.count) {
        const char *path = note_path(&arena, cache), *note = file_read_value(&arena, path);
        cache->earlier_bytes = note && unlink(path) == 0 ? strtoull(note, NULL, 10) : 0;
    }
    strings_push(cache->arena, &cache->new_entries, arena_strdup(cache->arena, entry));
}

static void add_entry(struct arena *arena, struct entries *entries, const char *path) {
    struct entry *entry = ARENA_PUSH(arena, entries->items, entries->count);
    struct stat info;
    entry->path = path;
    if (stat(path_join(arena, path, "manifest.json"), &info) == 0)
        entry->used = (double)info.st_mtim.tv_sec + (double)info.st_mtim.tv_nsec * 1e-9;
}

static bool list_entries(struct arena *arena, struct entries *entries, const char *folder, struct error *err) {
    struct strings keys, names;
    if (!folder_list(arena, &keys, folder, err)) return false;
    for (size_t i = 0; i < keys.count; i++) {
        const char *key = path_join(arena, folder, keys.items[i]);
        if (!file_is_folder(key)) continue;
        if (!folder_list(arena, &names, key, err)) return false;
        for (size_t j = 0; j < names.count; j++) add_entry(arena, entries, path_join(arena, key, names.items[j]));
    }
    return true;
}

static int newest_first(const void *a, const void *b) {
    double x = ((const struct entry *)a)->used, y = ((const struct entry *)b)->used;
    return (x < y) - (x > y);
}

/* Sorts them too. The bundles of one library share it by hard links, so a file counts only for its newest entry. */
static bool weigh(struct arena *arena, struct entries *entries, struct error *err) {
    struct map counted = {0};
    if (entries->count) qsort(entries->items, entries->count, sizeof *entries->items, newest_first);
    for (size_t i = 0; i < entries->count; i++) {
        SCRATCH_ARENA(scratch);
        struct entry *entry = &entries->items[i];
        struct strings files = {0};
        struct stat info;
        if (!file_is_absent(entry->path) && !folder_list_files(&scratch, &files, entry->path, NULL, err)) return false;
        for (size_t j = 0; j < files.count; j++)
            if (lstat(files.items[j], &info) == 0 &&
                (info.st_nlink == 1 || map_add(arena, &counted, arena_printf(arena, "%jx", (uintmax_t)info.st_ino))))
                entry->bytes += (uint64_t)info.st_blocks * 512;
        entries->bytes += entry->bytes;
    }
    return true;
}

static bool remove_oldest(struct arena *arena, struct entries *entries, uint64_t limit, struct error *err) {
    while (entries->bytes > limit) {
        const struct entry *entry = &entries->items[--entries->count];
        /* The manifest first, so that an entry that is left half removed is never used. */
        if (!file_remove_tree(path_join(arena, entry->path, "manifest.json"), err) ||
            !file_remove_tree(entry->path, err))
            return false;
        remove(path_parent(arena, entry->path)); /* if that left it empty */
        entries->bytes -= entry->bytes;
    }
    return true;
}

bool cache_trim(struct cache *cache, uint64_t limit, struct error *err) {
    SCRATCH_ARENA(arena);
    struct entries added = {0}, all = {0};
    cache_forget(cache);
    for (size_t i = 0; i < cache->new_entries.count; i++) add_entry(&arena, &added, cache->new_entries.items[i]);
    cache->new_entries = (struct strings){0};
    if (!added.count) return true;
    if (cache->earlier_bytes && !weigh(&arena, &added, err)) return false;
    uint64_t bytes = cache->earlier_bytes + added.bytes;
    if (!cache->earlier_bytes || bytes > limit) {
        if (!list_entries(&arena, &all, cache->folder, err) || !weigh(&arena, &all, err) ||
            (all.bytes > limit && !remove_oldest(&arena, &all, (uint64_t)(TRIMMED_SHARE * (double)limit), err)))
            return false;
        bytes = all.bytes;
    }
    const char *note = arena_printf(&arena, "%ju\n", (uintmax_t)bytes);
    file_write(note_path(&arena, cache), note, strlen(note), ERROR_IGNORED);
    return true;
}
