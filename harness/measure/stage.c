/* A side's own folder. A program that is launched finds a copy of its files there, so that what it writes harms no
 * kept build, and a file that it reads but the suite did not declare is missed aloud. */
#include "harness/measure/parts.h"
#include "harness/suite/kind.h"

#include <fcntl.h>
#include <unistd.h>

/* A larger program would take longer to copy than to run. */
enum { LARGEST_RENEWED = 16 << 20 };

static void remove_folder(void *folder) {
    file_remove_tree(folder, ERROR_IGNORED);
}

/* A copy is given its original's time, by which a launch's writing to it shows. New copies of programs lie in new
 * physical pages: see harness/worker/parts.h for why that matters. */
static bool can_stay(const char *copy, const struct stat *kept) {
    struct stat info;
    bool renewed = (kept->st_mode & S_IXUSR) && kept->st_size <= LARGEST_RENEWED;
    return !renewed && stat(copy, &info) == 0 && info.st_mtim.tv_sec == kept->st_mtim.tv_sec &&
           info.st_mtim.tv_nsec == kept->st_mtim.tv_nsec;
}

static bool copy_files(const struct side *side, struct error *err) {
    SCRATCH_ARENA(arena);
    for (size_t i = 0; i < side->program->file_count; i++) {
        const struct kept_file *file = &side->program->files[i];
        const char *copy = path_join(&arena, side->folder, file->name), *fresh = path_join(&arena, side->folder, "new");
        struct stat kept;
        if (stat(file->path, &kept) != 0) return fail_errno(err, "cannot read %s", file->path);
        if (can_stay(copy, &kept)) continue;
        if (!folder_make(path_parent(&arena, copy), err) || !file_copy(file->path, fresh, err)) return false;
        /* The old copy goes last, or the system would hand its pages straight back. */
        if (utimensat(AT_FDCWD, fresh, (struct timespec[]){kept.st_atim, kept.st_mtim}, 0) != 0 ||
            rename(fresh, copy) != 0)
            return fail_errno(err, "cannot replace %s", copy);
    }
    return true;
}

bool stage_prepare(struct side *side, struct error *err) {
    if (!side->folder) {
        char *folder = arena_printf(side->arena, "%s/staged/%s", path_parent(side->arena, side->cache_folder),
                                    hash_random_hex(side->arena, 6));
        if (!folder_make(folder, err)) return false;
        side->folder = arena_own(side->arena, folder, remove_folder);
    }
    return !side->program->kind->launches || copy_files(side, err);
}
