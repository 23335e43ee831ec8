#include "base/file.h"

#include "base/partial.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { MOST_FILES = 100000 };

char *path_join(struct arena *arena, const char *folder, const char *name) {
    if (name[0] == '/') return arena_strdup(arena, name);
    return arena_printf(arena, "%s%s%s", folder, text_ends(folder, "/") ? "" : "/", name);
}

char *path_parent(struct arena *arena, const char *path) {
    return arena_strdup(arena, dirname(arena_strdup(arena, path)));
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_resolve(struct arena *arena, const char *path) {
    char *resolved = realpath(path, NULL);
    return resolved ? arena_own(arena, resolved, free) : NULL;
}

const char *path_resolve_partly(struct arena *arena, const char *path) {
    const char *found = file_is_folder(path) ? path_resolve(arena, path) : NULL, *parent = path_parent(arena, path);
    if (found || text_equal(path, parent)) return found ? found : path;
    return path_join(arena, path_resolve_partly(arena, parent), path_name(path));
}

const char *path_below(const char *folder, const char *path) {
    if (!text_starts(path, folder)) return NULL;
    const char *rest = path + strlen(folder);
    if (*rest == '/') return rest + 1;
    return !*rest || text_ends(folder, "/") ? rest : NULL;
}

const char *path_of_user(struct arena *arena, const char *variable, const char *usual) {
    const char *named = getenv(variable), *home = getenv("HOME");
    return named && *named ? named : path_join(arena, home ? home : "/", usual);
}

const char *path_without_dots(struct arena *arena, const char *path) {
    struct strings parts = strings_split(arena, path, "/"), kept = {0};
    for (size_t i = 0; i < parts.count; i++) {
        if (text_equal(parts.items[i], "..") && kept.count) kept.items[--kept.count] = NULL;
        if (!text_equal(parts.items[i], "..") && !text_equal(parts.items[i], "."))
            strings_push(arena, &kept, parts.items[i]);
    }
    return arena_printf(arena, "/%s", strings_join(arena, kept, "/"));
}

const char *path_obstacle(struct arena *arena, const char *folder, const char *name) {
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
        const char *start = arena_strndup(arena, name, (size_t)(slash - name));
        struct stat info;
        if (lstat(path_join(arena, folder, start), &info) != 0) break;
        if (!S_ISDIR(info.st_mode)) return start;
    }
    return NULL;
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool file_is_absent(const char *path) {
    return access(path, F_OK) != 0 && errno == ENOENT;
}

bool file_is_folder(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool file_read(struct arena *arena, char **data, size_t *length, const char *path, size_t limit, struct error *err) {
    FILE *file = fopen(path, "rbe");
    if (!file) return fail(err, error_kind_of_errno(ERR_INPUT), "cannot read %s: %s", path, strerror(errno));
    struct text text = {0};
    char chunk[16384];
    while (text.length <= limit && !feof(file) && !ferror(file))
        text_append(&text, chunk, fread(chunk, 1, sizeof chunk, file));
    bool ok = !ferror(file) || fail(err, error_kind_of_errno(ERR_INPUT), "cannot read %s: %s", path, strerror(errno));
    if (text.length > limit) ok = fail(err, ERR_INPUT, "%s is larger than the limit of %zu bytes", path, limit);
    fclose(file);
    if (length) *length = text.length;
    *data = text_finish(&text, arena);
    return ok;
}

char *file_read_value(struct arena *arena, const char *path) {
    char *data = NULL;
    return file_read(arena, &data, NULL, path, 1 << 22, ERROR_IGNORED) ? text_trim(data) : NULL;
}

static bool replace(const char *path, const char *data, size_t length, bool durable, struct error *err) {
    SCRATCH_ARENA(arena);
    const struct partial_file *file = partial_create(&arena, path_parent(&arena, path), 0666);
    size_t done = 0;
    for (ssize_t size; file && done < length && (size = write(file->fd, data + done, length - done)) > 0;)
        done += (size_t)size;
    return (file && done == length && partial_install(&arena, file, path, durable)) ||
           fail_errno(err, "cannot write %s", path);
}

bool file_write(const char *path, const void *data, size_t length, struct error *err) {
    return replace(path, data, length, false, err);
}

bool file_write_durably(const char *path, const void *data, size_t length, struct error *err) {
    return replace(path, data, length, true, err);
}

bool file_copy(const char *from, const char *to, struct error *err) {
    SCRATCH_ARENA(arena);
    struct stat info;
    int source = open(from, O_RDONLY | O_CLOEXEC);
    bool opened = source >= 0 && fstat(source, &info) == 0;
    const struct partial_file *file =
        opened ? partial_create(&arena, path_parent(&arena, to), info.st_mode & 0777) : NULL;
    ssize_t sent = -1;
    while (file && (sent = sendfile(file->fd, source, NULL, 1 << 30)) > 0) continue;
    bool ok =
        (sent == 0 && partial_install(&arena, file, to, false)) || fail_errno(err, "cannot copy %s to %s", from, to);
    if (source >= 0) close(source);
    return ok;
}

bool folder_make(const char *path, struct error *err) {
    if (file_is_folder(path)) return true;
    SCRATCH_ARENA(arena);
    const char *parent = path_parent(&arena, path);
    bool ok = text_equal(parent, path) || folder_make(parent, err);
    if (ok && mkdir(path, 0777) != 0 && !(errno == EEXIST && file_is_folder(path)))
        ok = fail_errno(err, "cannot make the folder %s", path);
    return ok;
}

bool folder_list(struct arena *arena, struct strings *names, const char *path, struct error *err) {
    *names = (struct strings){0};
    DIR *folder = opendir(path);
    if (!folder) return fail_errno(err, "cannot list %s", path);
    for (const struct dirent *entry; (errno = 0, entry = readdir(folder));)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            strings_push(arena, names, arena_strdup(arena, entry->d_name));
    bool ok = !errno || fail_errno(err, "cannot list %s", path);
    closedir(folder);
    strings_sort(*names);
    return ok;
}

bool folder_list_stems(struct arena *arena, struct strings *stems, const char *path, const char *suffix,
                       struct error *err) {
    struct strings names = {0};
    if (!file_is_absent(path) && !folder_list(arena, &names, path, err)) return false;
    for (size_t i = 0; i < names.count; i++)
        if (*names.items[i] != '.' && text_ends(names.items[i], suffix))
            strings_push(arena, stems, arena_strndup(arena, names.items[i], strlen(names.items[i]) - strlen(suffix)));
    return true;
}

bool folder_list_files(struct arena *arena, struct strings *files, const char *path, const char *except,
                       struct error *err) {
    struct strings names;
    if (!folder_list(arena, &names, path, err)) return false;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i], *child = path_join(arena, path, name);
        struct stat info;
        if (*name == '.' || text_equal(name, "__pycache__") || (except && text_equal(child, except))) continue;
        if (lstat(child, &info) != 0) {
            if (errno != ENOENT) return fail_errno(err, "cannot read %s", child);
        } else if (S_ISDIR(info.st_mode)) {
            if (!folder_list_files(arena, files, child, except, err)) return false;
        } else if (!file_is_folder(child)) {
            strings_push(arena, files, child);
        }
        if (files->count > MOST_FILES) return fail(err, ERR_FAILED, "more than %d files at %s", MOST_FILES, path);
    }
    return true;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk) {
    (void)info, (void)type, (void)walk;
    return remove(path);
}

bool file_remove_tree(const char *path, struct error *err) {
    if (nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT) return true;
    return fail_errno(err, "cannot remove %s", path);
}

static void remove_file(void *path) {
    unlink(path);
}

const char *file_remove_later(struct arena *arena, const char *path) {
    return arena_own(arena, arena_strdup(arena, path), remove_file);
}

/* It takes its name only once it is marked. Whoever comes next takes over what a killed process left. */
static bool make_ignored_folder(struct arena *arena, const char *path, struct error *err) {
    const char *name = basename(arena_strdup(arena, path));
    const char *partial = arena_printf(arena, "%s/" PARTIAL_PREFIX "%.200s", path_parent(arena, path), name);
    if (!folder_make(path_parent(arena, path), err)) return false;
    bool exists = mkdir(partial, 0777) == 0 || errno == EEXIST;
    /* Written in place and never emptied, since several processes may be writing the same bytes. */
    int fd = exists ? open(path_join(arena, partial, ".gitignore"), O_WRONLY | O_CREAT | O_CLOEXEC, 0666) : -1;
    bool made = fd >= 0 && write(fd, "*\n", 2) == 2 && rename(partial, path) == 0;
    if (!made) error_set_errno(err, "cannot make the folder %s", path);
    if (fd >= 0) close(fd);
    /* Another process may have been quicker. If none was, one may still be using the partial folder. */
    if (made || !file_exists(path)) return made;
    file_remove_tree(partial, ERROR_IGNORED);
    return file_is_folder(path);
}

bool folder_make_data(struct arena *arena, const char **absolute, const char *path, struct error *err) {
    /* Only a folder of our own making is marked: an existing one may hold files that the user tracks. */
    if (!file_is_folder(path) && !make_ignored_folder(arena, path, err)) return false;
    *absolute = path_resolve(arena, path);
    return *absolute || fail_errno(err, "cannot resolve %s", path);
}
