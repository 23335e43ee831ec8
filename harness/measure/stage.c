#include "harness/measure/stage.h"

#include "harness/kinds/kind.h"

#include <unistd.h>

/* A larger program would take longer to copy than to run. */
enum { LARGEST_RENEWED = 16 << 20 };

static void remove_folder(void *folder) {
    struct error ignored;
    file_remove_tree(folder, &ignored);
}

/* New copies lie in new physical pages: see harness/worker/libraries.h for why that matters. */
static bool is_renewed(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && (info.st_mode & S_IXUSR) && info.st_size <= LARGEST_RENEWED;
}

static bool copy_files(struct arena *arena, const struct side *side, bool all, struct error *err) {
    for (size_t i = 0; i < side->program->file_count; i++) {
        const struct kept_file *file = &side->program->files[i];
        const char *copy = path_join(arena, side->folder, file->name), *fresh = arena_printf(arena, "%s.new", copy);
        if (!all && !is_renewed(file->path)) continue;
        if (!folder_make(path_parent(arena, copy), err) || !file_copy(file->path, all ? copy : fresh, err))
            return false;
        /* The old copy goes last, or the system would hand its pages straight back. */
        if (!all && rename(fresh, copy) != 0) return fail_errno(err, "cannot replace %s", copy);
    }
    return true;
}

bool stage_prepare(struct side *side, struct error *err) {
    bool first = !side->folder;
    if (first) {
        char *folder = arena_printf(side->arena, "%s/staged/%s", path_parent(side->arena, side->cache_folder),
                                    hash_random_hex(side->arena, 6));
        if (!folder_make(folder, err)) return false;
        side->folder = arena_own(side->arena, folder, remove_folder);
    }
    struct arena arena = {0};
    bool ok = !side->program->kind->launches || copy_files(&arena, side, first, err);
    arena_free(&arena);
    return ok;
}
