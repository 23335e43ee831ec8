/* The build cache's size limit. */
#include "harness/build/cache.h"

#include <stdlib.h>

struct entry {
    const char *path;
    uint64_t bytes;
    double used; /* 0 for one without a manifest, which nothing will use again */
};

static bool weigh(struct arena *arena, struct entry *entry, const char *path, struct error *err) {
    struct strings files = {0};
    struct stat info;
    entry->path = path;
    if (!folder_list_files(arena, &files, path, NULL, err)) return false;
    for (size_t i = 0; i < files.count; i++)
        if (lstat(files.items[i], &info) == 0) entry->bytes += (uint64_t)info.st_blocks * 512;
    if (stat(path_join(arena, path, "manifest.json"), &info) == 0)
        entry->used = (double)info.st_mtim.tv_sec + (double)info.st_mtim.tv_nsec * 1e-9;
    return true;
}

static int newest_first(const void *a, const void *b) {
    double x = ((const struct entry *)a)->used, y = ((const struct entry *)b)->used;
    return (x < y) - (x > y);
}

bool cache_trim(struct cache *cache, uint64_t limit, struct error *err) {
    cache_forget(cache);
    if (!cache->has_grown) return true;
    cache->has_grown = false;
    SCRATCH_ARENA(arena);
    struct entry *entries = NULL;
    size_t count = 0;
    struct strings keys, names;
    if (!folder_list(&arena, &keys, cache->folder, err)) return false;
    for (size_t i = 0; i < keys.count; i++) {
        const char *key = path_join(&arena, cache->folder, keys.items[i]);
        if (!file_is_folder(key)) continue;
        if (!folder_list(&arena, &names, key, err)) return false;
        for (size_t j = 0; j < names.count; j++)
            if (!weigh(&arena, ARENA_PUSH(&arena, entries, count), path_join(&arena, key, names.items[j]), err))
                return false;
    }
    if (count) qsort(entries, count, sizeof *entries, newest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += entries[i].bytes;
        if (total <= limit) continue;
        /* The manifest first, so that an entry that is left half removed is never used. */
        if (!file_remove_tree(path_join(&arena, entries[i].path, "manifest.json"), err) ||
            !file_remove_tree(entries[i].path, err))
            return false;
        remove(path_parent(&arena, entries[i].path)); /* if that left it empty */
    }
    return true;
}
