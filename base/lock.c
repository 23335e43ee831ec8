#include "base/lock.h"

#include "base/clock.h"
#include "base/interrupt.h"

#include <errno.h>
#include <sys/file.h>

static void close_file(void *file) {
    fclose(file);
}

bool file_lock(struct arena *arena, const char *path, bool wait, struct error *err) {
    FILE *file = fopen(path, "ae");
    if (!file) return fail_errno(err, "cannot open %s", path);
    int fd = fileno(arena_own(arena, file, close_file));
    while (flock(fd, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK) return fail_errno(err, "cannot lock %s", path);
        if (!wait) return fail(err, ERR_SYSTEM, "another process holds %s", path);
        if (!interrupt_check(err)) return false;
        clock_sleep(0.05);
    }
    return true;
}
