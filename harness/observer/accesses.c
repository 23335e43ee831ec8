#include "base/file.h"
#include "base/json.h"
#include "harness/observer/parts.h"

enum { MOST_LINKS = 40 }; /* as in the kernel */

bool accesses_is_virtual(const char *path) {
    return path_below("/proc", path) || path_below("/sys", path) ||
           (path_below("/dev", path) && !path_below("/dev/shm", path));
}

static struct access *obtain(struct observation *seen, const char *path, const char *entry) {
    struct access *access = map_obtain(&seen->arena, &seen->by_path, path, sizeof *access);
    if (access->path) return access;
    *access = (struct access){arena_strdup(&seen->arena, path), arena_strdup(&seen->arena, entry), 0, seen->accesses};
    return seen->accesses = access;
}

void accesses_note(struct observation *seen, struct access *access, unsigned uses) {
    SCRATCH_ARENA(arena);
    access->uses |= access->uses & USE_REPLACED ? uses & ~USE_READ : uses;
    if (uses & USE_REPLACED) obtain(seen, path_parent(&arena, access->path), ENTRY_FOLDER)->uses |= USE_FILLED;
}

static const char *step_into(struct arena *arena, pid_t thread, const char *folder, const char *name) {
    if (text_equal(name, ".")) return folder;
    if (text_equal(name, "..")) return path_parent(arena, folder);
    bool is_self = text_equal(folder, "/proc") && (text_equal(name, "self") || text_equal(name, "thread-self"));
    return is_self ? arena_printf(arena, "/proc/%d", thread) : path_join(arena, folder, name);
}

struct lookup accesses_look_up(struct observation *seen, struct arena *scratch, pid_t thread, const char *path,
                               bool follows_last) {
    const char *at = "/", *entry = ENTRY_FOLDER;
    for (int links = 0; *(path += strspn(path, "/")) && text_equal(entry, ENTRY_FOLDER);) {
        const char *name = text_until(scratch, path, "/"), *folder = at;
        path += strlen(name);
        /* If this folder became a link, its ".." would be another. */
        if (text_equal(name, "..")) obtain(seen, at, entry)->uses |= USE_PROBED;
        at = step_into(scratch, thread, folder, name);
        entry = entry_describe(scratch, at);
        if (!text_starts(entry, ENTRY_LINK) || (!*path && !follows_last) || ++links > MOST_LINKS) continue;
        obtain(seen, at, entry)->uses |= USE_PROBED;
        path = arena_printf(scratch, "%s%s", entry + strlen(ENTRY_LINK), path);
        at = *path == '/' ? "/" : folder;
        entry = ENTRY_FOLDER;
    }
    return (struct lookup){obtain(seen, at, entry), entry};
}

void accesses_write_report(struct observation *seen, const char *path) {
    json_t *report = json_own(&seen->arena, json_object()), *files = json_object();
    for (const struct access *access = seen->accesses; access; access = access->next) {
        if (!access->uses || accesses_is_virtual(access->path)) continue;
        if (json_object_set_new(files, access->path, json_pack("[is]", access->uses, access->entry)) != 0)
            seen->missed = "it used a path that is not UTF-8";
    }
    json_object_set_new(report, "files", files);
    json_set_text(report, "missed", seen->missed);
    json_write_file(path, report, ERROR_IGNORED);
}
