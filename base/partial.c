#include "base/partial.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/map.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

/* One byte past any content. On NFS, a lock on the whole file would keep SQLite from writing a backup into it. */
static bool lock(int fd, int command, short type) {
    return fcntl(fd, command, &(struct flock){.l_type = type, .l_start = (off_t)1 << 60, .l_len = 1}) == 0;
}

/* A site has thousands of files in a folder, so listing it for each would take quadratic time. */
static bool is_first_write(const char *folder) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static struct arena lasting;
    static struct map folders;
    pthread_mutex_lock(&mutex);
    bool first = !map_get(&folders, folder);
    if (first) map_put(&lasting, &folders, folder, &folders);
    pthread_mutex_unlock(&mutex);
    return first;
}

static void remove_abandoned(struct arena *arena, const char *folder) {
    struct strings names;
    folder_list(arena, &names, folder, ERROR_IGNORED);
    for (size_t i = 0; i < names.count; i++) {
        if (!text_starts(names.items[i], PARTIAL_PREFIX)) continue;
        const char *path = path_join(arena, folder, names.items[i]);
        int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (fd >= 0 && lock(fd, F_OFD_SETLK, F_RDLCK)) unlink(path);
        if (fd >= 0) close(fd);
    }
}

static void release(void *object) {
    const struct partial_file *file = object;
    unlink(file->path);
    close(file->fd);
}

struct partial_file *partial_create(struct arena *arena, const char *folder, mode_t mode) {
    if (is_first_write(folder)) remove_abandoned(arena, folder);
    for (;;) {
        struct partial_file *file = arena_alloc(arena, 1, sizeof *file);
        file->path = arena_printf(arena, "%s/" PARTIAL_PREFIX "%d-%.0f", folder, (int)gettid(), 1e9 * clock_now());
        file->fd = open(file->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (file->fd < 0) return NULL;
        arena_own(arena, file, release);
        /* Where there are no locks, none is removed. Else another process may take it for abandoned until now. */
        if (!lock(file->fd, F_OFD_SETLKW, F_WRLCK) || !file_is_absent(file->path)) return file;
    }
}

static bool sync_folder(const char *path) {
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0) return false;
    bool ok = fsync(fd) == 0;
    close(fd);
    return ok;
}

bool partial_install(struct arena *arena, const struct partial_file *file, const char *path, bool durable) {
    /* NFS reports a failed write on closing. Closing a duplicate learns of it, and keeps the lock. */
    bool written = (durable ? fsync(file->fd) : close(fcntl(file->fd, F_DUPFD_CLOEXEC, 0))) == 0;
    if (!written || rename(file->path, path) != 0) return false;
    const char *folder = path_parent(arena, path);
    /* The folder itself may be new. */
    if (durable) sync_folder(path_join(arena, folder, ".."));
    return !durable || sync_folder(folder);
}
