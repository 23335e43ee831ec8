/* Files that travel to a folder on each machine. */
#include "harness/remote/parts.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/interrupt.h"

#include <limits.h>
#include <unistd.h>

enum { MOST_FILES = 100000, MOST_GIGABYTES = 20 };

struct file_set file_set_open(struct arena *arena, const char *folder, const char *base) {
    return (struct file_set){folder, base, .files = json_own(arena, json_object())};
}

static bool describe(struct file_set *set, json_t **file, const char *path, bool keeps_links, struct error *err) {
    struct stat info;
    struct digest digest;
    char target[PATH_MAX] = "";
    if (keeps_links && readlink(path, target, sizeof target - 1) > 0) *file = json_pack("{ss}", "link", target);
    if (*target || stat(path, &info) != 0 || !S_ISREG(info.st_mode)) return true;
    set->bytes += (uint64_t)info.st_size;
    if (json_object_size(set->files) >= MOST_FILES || set->bytes > MOST_GIGABYTES * 1000000000ULL) {
        error_set(err, ERR_INPUT, "with %s, more than %d files or %d GB would travel", path, MOST_FILES,
                  MOST_GIGABYTES);
        return fail_hint(
            err,
            "have git ignore what is not needed, or put large data on the machines and name it by an absolute path");
    }
    if (!interrupt_check(err) || !hash_file(&digest, path, err)) return false;
    *file = json_pack("{sssb}", "hash", digest.hex, "executable", info.st_mode & S_IXUSR);
    return true;
}

bool file_set_add(struct file_set *set, const char *name, bool keeps_links, struct error *err) {
    if (json_object_get(set->files, name)) return true;
    SCRATCH_ARENA(arena);
    json_t *file = NULL;
    const char *path = path_join(&arena, set->base, name);
    return describe(set, &file, path, keeps_links, err) &&
           (!file || json_object_set_new(set->files, name, file) == 0 ||
            fail(err, ERR_INPUT, "%s cannot travel, as its name is not UTF-8", text_clean(&arena, path)));
}

static bool send_files(struct arena *arena, const struct file_set *set, struct strings names,
                       struct connection *connection, struct error *err) {
    json_t *files = json_own(arena, json_object()), *file = NULL;
    const char *name = NULL;
    size_t sent = 0;
    /* The machine gets what is on our list, whatever it asks for. */
    for (size_t i = 0; i < names.count; i++)
        json_object_set(files, names.items[i], json_object_get(set->files, names.items[i]));
    if (!connection_ask(connection, json_pack("{sssssO}", "type", "files", "folder", set->folder, "files", files), err))
        return false;
    json_object_foreach(files, name, file) {
        event_printf(connection->events, EVENT_PROGRESS, "[%zu/%zu] sending %s", ++sent, json_object_size(files),
                     path_name(name));
        if (!connection_send_file(connection, path_join(arena, set->base, name), err)) return false;
    }
    return connection_await(connection, NULL, err);
}

bool file_set_send(const struct file_set *set, struct connection *connection, struct error *err) {
    SCRATCH_ARENA(arena);
    json_t *answer = NULL;
    bool ok = connection_call(
        connection, json_pack("{sssssO}", "type", "lacking", "folder", set->folder, "files", set->files), &answer, err);
    struct strings lacking = json_read_strings(&arena, json_object_get(answer, "lacking"));
    return ok && (!lacking.count || send_files(&arena, set, lacking, connection, err));
}
