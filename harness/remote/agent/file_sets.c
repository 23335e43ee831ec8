/* Folders that are kept equal to a list from home, for which only the files that differ travel. */
#include "harness/remote/agent/requests.h"

#include <limits.h>
#include <unistd.h>

static bool matches(struct arena *arena, const char *path, const json_t *wanted) {
    struct stat info;
    struct digest digest;
    const char *link = json_get_text(wanted, "link"), *hash = json_get_text(wanted, "hash");
    char *target = arena_alloc(arena, link ? PATH_MAX : 1, 1);
    if (link) return readlink(path, target, PATH_MAX - 1) > 0 && text_equal(target, link);
    return hash && lstat(path, &info) == 0 && S_ISREG(info.st_mode) &&
           !(info.st_mode & S_IXUSR) == !json_is_true(json_object_get(wanted, "executable")) &&
           hash_file(&digest, path, ERROR_IGNORED) && text_equal(digest.hex, hash);
}

/* Removes all under `path` that is not as the list has it, and the folders that this leaves empty. */
static bool remove_unlisted(struct arena *arena, const char *folder, const char *path, const json_t *files,
                            struct error *err) {
    struct stat info;
    struct strings names;
    if (lstat(path, &info) != 0) return true;
    if (!S_ISDIR(info.st_mode))
        return matches(arena, path, json_object_get(files, path_below(folder, path))) || file_remove_tree(path, err);
    if (!folder_list(arena, &names, path, err)) return false;
    for (size_t i = 0; i < names.count; i++)
        if (!remove_unlisted(arena, folder, path_join(arena, path, names.items[i]), files, err)) return false;
    rmdir(path);
    return true;
}

bool agent_list_lacking(struct agent *agent, struct agent_request *request, struct error *err) {
    struct arena *arena = request->arena;
    const char *folder = "", *name = NULL;
    json_t *files = NULL, *file = NULL, *lacking = json_array();
    (void)agent;
    json_object_set_new(request->answer, "lacking", lacking);
    if (!request_read(request, err, "{ssso}", "folder", &folder, "files", &files) ||
        !remove_unlisted(arena, folder, folder, files, err) || !folder_make(folder, err))
        return false;
    json_object_foreach(files, name, file) {
        const char *path = path_join(arena, folder, name), *link = json_get_text(file, "link");
        struct stat info;
        if (lstat(path, &info) == 0) continue;
        if (!folder_make(path_parent(arena, path), err)) return false;
        if (link && symlink(link, path) != 0) return fail_errno(err, "cannot make the link %s", path);
        if (!link) json_array_append_new(lacking, json_string(name));
    }
    return true;
}

/* The file is taken off the link even if it cannot be written. */
bool agent_receive_file(struct agent *agent, const char *path, struct error *err) {
    FILE *file = fopen(path, "we");
    struct error later;
    if (!file) error_set_errno(err, "cannot write %s", path);
    FILE *sink = file ? file : checked(fopen("/dev/null", "we"));
    bool ok = message_receive_file(agent->link, sink, path, SIZE_MAX, file ? err : &later) && file;
    return fclose(sink) == 0 ? ok : ok && fail_errno(err, "cannot write %s", path);
}

/* A file that was edited since it was listed would be measured as what it no longer is. */
static bool take_file(struct agent *agent, struct arena *arena, const char *path, const json_t *wanted,
                      struct error *err) {
    return agent_receive_file(agent, path, err) &&
           (!json_is_true(json_object_get(wanted, "executable")) || chmod(path, 0755) == 0 ||
            fail_errno(err, "cannot make %s executable", path)) &&
           (matches(arena, path, wanted) ||
            fail(err, ERR_SYSTEM, "%s was edited before it had travelled", path_name(path)));
}

bool agent_take_files(struct agent *agent, struct agent_request *request, struct error *err) {
    const char *folder = "", *name = NULL;
    json_t *files = NULL, *file = NULL;
    bool ok = request_read(request, err, "{ssso}", "folder", &folder, "files", &files);
    json_object_foreach(files, name, file) {
        struct error later;
        ok &= take_file(agent, request->arena, path_join(request->arena, folder, name), file, ok ? err : &later);
    }
    return ok;
}
