#include "base/lock.h"

#include "base/clock.h"
#include "base/interrupt.h"

#include <errno.h>
#include <sys/file.h>
#include <sys/stat.h>

static void close_file(void *file) {
    fclose(file);
}

/* Without `is_busy`, it waits. */
static bool lock(struct arena *arena, int mode, bool *is_busy, const char *path, const char *notice,
                 struct error *err) {
    FILE *file = fopen(path, "a+e");
    if (!file) return fail_errno(err, "cannot open %s", path);
    int fd = fileno(arena_own(arena, file, close_file));
    while (flock(fd, mode | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK) return fail_errno(err, "cannot lock %s", path);
        if (is_busy) {
            *is_busy = true;
            return fail(err, ERR_SYSTEM, "another process holds %s", path);
        }
        if (notice) fprintf(stderr, "%s\n", notice);
        notice = NULL;
        if (!interrupt_check(err)) return false;
        clock_sleep(0.05);
    }
    /* If its last holder has removed the file, the next process would lock a new one beside ours. */
    struct stat info;
    return fstat(fd, &info) != 0 || info.st_nlink > 0 || lock(arena, mode, is_busy, path, NULL, err);
}

bool file_lock(struct arena *arena, const char *path, const char *notice, struct error *err) {
    return lock(arena, LOCK_EX, NULL, path, notice, err);
}

bool file_try_lock(struct arena *arena, bool *is_busy, const char *path, struct error *err) {
    *is_busy = false;
    return lock(arena, LOCK_EX, is_busy, path, NULL, err);
}

bool file_lock_shared(struct arena *arena, const char *path, struct error *err) {
    return lock(arena, LOCK_SH, NULL, path, NULL, err);
}
