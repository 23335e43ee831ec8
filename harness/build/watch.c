#include "harness/build/watch.h"

#include "base/file.h"
#include "harness/build/fingerprint.h"

#include <ctype.h>

static const char *name_inode(struct arena *arena, const struct stat *info) {
    return arena_printf(arena, "%jx:%jx", (uintmax_t)info->st_dev, (uintmax_t)info->st_ino);
}

/* A descriptor's link has the permissions that it was opened with. */
static void note_logs(struct watch *watch, const char *process) {
    SCRATCH_ARENA(arena);
    struct strings descriptors;
    const char *folder = arena_printf(&arena, "/proc/%s/fd", process);
    folder_list(&arena, &descriptors, folder, ERROR_IGNORED);
    for (size_t i = 0; i < descriptors.count; i++) {
        const char *link = path_join(&arena, folder, descriptors.items[i]);
        struct stat info;
        if (lstat(link, &info) == 0 && info.st_mode & S_IWUSR && stat(link, &info) == 0 && S_ISREG(info.st_mode))
            map_add(watch->arena, &watch->logs, name_inode(&arena, &info));
    }
}

void watch_begin(struct watch *watch) {
    SCRATCH_ARENA(arena);
    struct strings names = {0};
    if (!watch->has_begun) folder_list(&arena, &names, "/proc", ERROR_IGNORED);
    watch->has_begun = true;
    for (size_t i = 0; i < names.count; i++)
        if (isdigit((unsigned char)*names.items[i])) note_logs(watch, names.items[i]);
}

static const char *find_change(struct watch *watch, const char *path, struct timespec since) {
    SCRATCH_ARENA(arena);
    struct stat info;
    struct strings names = {0};
    if (lstat(path, &info) != 0 || (S_ISDIR(info.st_mode) && !folder_list(&arena, &names, path, ERROR_IGNORED)))
        return arena_strdup(watch->arena, path);
    for (size_t i = 0; i < names.count; i++) {
        const char *inner = path_join(&arena, path, names.items[i]);
        if (text_equal(names.items[i], ".git") || text_equal(inner, watch->except)) continue;
        const char *changed = find_change(watch, inner, since);
        if (changed) return changed;
    }
    bool counts = fingerprint_is_since(&info, since) && !map_get(&watch->logs, name_inode(&arena, &info));
    return counts ? arena_strdup(watch->arena, path) : NULL;
}

const char *watch_find_change(struct watch *watch, const char *folder, struct timespec since) {
    const char *real = path_resolve(watch->arena, folder);
    return real ? find_change(watch, real, since) : folder;
}
