#include "targets/lock.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const double POLL_PERIOD = 0.1;

/* Two bytes are locked in turn. Whoever waits for the machine holds the queue, so a run that takes the machine
 * once for each commit cannot take it straight back. */
enum { QUEUE_BYTE, MACHINE_BYTE };

static int open_shared(const char *path) {
    /* Linux refuses O_CREAT on another user's file in /tmp, whatever its mode. */
    int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd >= 0) fchmod(fd, 0666);
    return fd >= 0 || errno != EEXIST ? fd : open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
}

static struct flock byte_lock(short type, off_t byte) {
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
}

static bool take_byte(int fd, off_t byte, struct error *err) {
    struct flock wanted = byte_lock(F_WRLCK, byte);
    /* The system would tell a waiter the id of the supervisor's child. The lock's length tells it the user's. */
    if (byte == MACHINE_BYTE) wanted.l_len = supervisor_pid();
    while (fcntl(fd, F_SETLK, &wanted) != 0) {
        if (errno != EAGAIN && errno != EACCES) return fail_errno(err, "cannot lock the machine");
        if (!interrupt_check(err)) return false;
        clock_sleep(POLL_PERIOD);
    }
    return true;
}

static const char *machine_lock_path(void) {
    const char *path = getenv("BENCH_LOCK");
    return path && *path ? path : "/tmp/plumbline.lock";
}

static void unlock(void *object) {
    struct machine_lock *lock = object;
    if (lock->fd >= 0) close(lock->fd);
    lock->fd = -1;
}

static bool take(struct machine_lock *lock, const char *path, void (*on_wait)(void *, long), void *context,
                 struct error *err) {
    lock->fd = open_shared(path);
    if (lock->fd < 0) {
        error_set_errno(err, "cannot open the machine's lock, %s", path);
        return fail_hint(err, "make it writable by all, or name another file in BENCH_LOCK");
    }
    struct flock holder = byte_lock(F_WRLCK, MACHINE_BYTE), leave = byte_lock(F_UNLCK, QUEUE_BYTE);
    if (fcntl(lock->fd, F_GETLK, &holder) == 0 && holder.l_type != F_UNLCK)
        on_wait(context, holder.l_pid && holder.l_len > 2 ? holder.l_start + holder.l_len - 1 : holder.l_pid);
    if (!take_byte(lock->fd, QUEUE_BYTE, err) || !take_byte(lock->fd, MACHINE_BYTE, err)) {
        unlock(lock);
        return false;
    }
    fcntl(lock->fd, F_SETLK, &leave);
    return true;
}

bool machine_lock_take(struct machine_lock *lock, void (*on_wait)(void *, long), void *context, struct error *err) {
    return take(lock, machine_lock_path(), on_wait, context, err);
}

bool device_lock_take(struct arena *arena, void (*on_wait)(void *, long), void *context, struct error *err) {
    const char *path = path_join(arena, path_parent(arena, machine_lock_path()), "plumbline-device.lock");
    struct machine_lock *lock = arena_alloc(arena, 1, sizeof *lock);
    return take(arena_own(arena, lock, unlock), path, on_wait, context, err);
}

void machine_lock_release(struct machine_lock *lock) {
    supervisor_end_descendants();
    unlock(lock);
}
