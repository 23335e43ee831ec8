/* Preloaded, this counts a process's file operations under one folder, and makes one of them go wrong. Forks of the
 * process share the count. The programs that it starts are left alone.
 *
 *     FAULT_FOLDER     the folder, as an absolute path without links
 *     FAULT_LOG        gets a line for each operation: "reads", "changes" or "syncs", the call, and the path below the
 *                      folder. The operation that meets the fault is followed by the line "fault".
 *     FAULT            "error" fails the operation with EIO, and "errors" all later ones too. "kill" and "term" send
 *                      SIGKILL or SIGTERM just before it.
 *     FAULT_NUMBER     which operation, from 1
 *     FAULT_OPERATION  if set, only operations with this line in the log are counted
 *
 * The C library's calls to itself cannot be seen, so a stream's operations are those of stdio. */
#undef _FORTIFY_SOURCE
#include <ctype.h>
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

enum effect { READS, CHANGES, SYNCS };
enum { SHORTEST_HASH = 12 };

static const char *folder, *log_path, *fault, *counted;
static long fault_number;
static struct {
    atomic_long count;
    atomic_bool failing;
} * shared;

__attribute__((constructor)) static void start(void) {
    const char *number = getenv("FAULT_NUMBER");
    fault_number = number ? strtol(number, NULL, 10) : 0;
    fault = getenv("FAULT");
    counted = getenv("FAULT_OPERATION");
    log_path = getenv("FAULT_LOG");
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED || !log_path || (number && !fault)) abort();
    folder = getenv("FAULT_FOLDER");
    unsetenv("LD_PRELOAD");
}

/* The log is opened each time, since the process may close descriptors that it does not know. */
static void log_line(const char *line) {
    char text[2 * PATH_MAX];
    long fd = syscall(SYS_openat, AT_FDCWD, log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (syscall(SYS_write, fd, text, snprintf(text, sizeof text, "%s\n", line)) < 0) abort();
    syscall(SYS_close, fd);
}

/* Hashes, times and process ids become '#', so that an operation has the same name in every run. */
static void append_masked(char *line, const char *path) {
    char *end = line + strlen(line);
    while (*path) {
        size_t length = 0;
        while (isalnum((unsigned char)path[length])) length++;
        bool varies = length >= SHORTEST_HASH || strcspn(path, "0123456789") < length;
        if (!length) length = 1;
        end = varies ? stpcpy(end, "#") : mempcpy(end, path, length);
        path += length;
    }
    *end = 0;
}

static bool meets_fault(const char *line) {
    if ((counted && strcmp(line, counted)) || ++shared->count != fault_number) return false;
    log_line("fault");
    if (!strcmp(fault, "errors")) shared->failing = true;
    if (!strcmp(fault, "kill")) kill(getpid(), SIGKILL);
    if (!strcmp(fault, "term")) kill(getpid(), SIGTERM);
    return !strcmp(fault, "error");
}

/* Counts the operation. If it is to fail, this sets errno and returns true. */
static bool path_fails(enum effect effect, const char *call, const char *path) {
    static const char *const effects[] = {[READS] = "reads", [CHANGES] = "changes", [SYNCS] = "syncs"};
    if (!folder || strncmp(path, folder, strlen(folder)) || strlen(path) >= PATH_MAX) return false;
    const char *below = path + strlen(folder);
    if (*below && *below != '/') return false;
    while (!strncmp(below, "/./", 3)) below += 2;
    char line[PATH_MAX + 64];
    snprintf(line, sizeof line, "%s %s ", effects[effect], call);
    append_masked(line, *below ? below + 1 : ".");
    log_line(line);
    if (!meets_fault(line) && !shared->failing) return false;
    errno = EIO;
    return true;
}

static bool fd_fails(enum effect effect, const char *call, int fd) {
    char link[64], path[PATH_MAX] = "";
    int before = errno;
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    syscall(SYS_readlinkat, AT_FDCWD, link, path, sizeof path - 1);
    errno = before;
    return path_fails(effect, call, path);
}

static bool exists(const char *path) {
    int before = errno;
    bool found = syscall(SYS_faccessat, AT_FDCWD, path, F_OK) == 0;
    errno = before;
    return found;
}

static enum effect effect_of_open(const char *path, int flags) {
    return flags & O_TRUNC || (flags & O_CREAT && !exists(path)) ? CHANGES : READS;
}

/* A stream that fails loses what waited in its buffer, and ferror() says so. */
static bool stream_fails(enum effect effect, const char *call, FILE *stream) {
    if (!fd_fails(effect, call, stream->_fileno)) return false;
    __fpurge(stream);
    stream->_flags |= _IO_ERR_SEEN;
    return true;
}

/* A write that fails may have stored a part, as a full disk does. Once the whole disk has failed, it stores nothing. */
static size_t part_of(size_t size) {
    return shared->failing ? 0 : size / 2;
}

static ssize_t failed_after(ssize_t written) {
    (void)written;
    errno = EIO;
    return -1;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses): glibc's names are
// reserved

#define WRAP(type, name, parameters, arguments, fails, failure)                                                        \
    type name parameters {                                                                                             \
        return (fails) ? (failure) : NEXT(name) arguments;                                                             \
    }
#define ON_PATH(effect, name, parameters, arguments)                                                                   \
    WRAP(int, name, parameters, arguments, path_fails(effect, #name, path), -1)
#define ON_FD(effect, type, name, parameters, arguments)                                                               \
    WRAP(type, name, parameters, arguments, fd_fails(effect, #name, fd), -1)
#define OPEN(name)                                                                                                     \
    int name(const char *path, int flags, ...) {                                                                       \
        va_list rest;                                                                                                  \
        va_start(rest, flags);                                                                                         \
        mode_t mode = __OPEN_NEEDS_MODE(flags) ? va_arg(rest, mode_t) : 0;                                             \
        va_end(rest);                                                                                                  \
        return path_fails(effect_of_open(path, flags), "open", path) ? -1 : NEXT(name)(path, flags, mode);             \
    }
#define FCNTL(name)                                                                                                    \
    int name(int fd, int command, ...) {                                                                               \
        va_list rest;                                                                                                  \
        va_start(rest, command);                                                                                       \
        void *argument = va_arg(rest, void *);                                                                         \
        va_end(rest);                                                                                                  \
        return fd_fails(READS, "fcntl", fd) ? -1 : NEXT(name)(fd, command, argument);                                  \
    }

/* clang-format off */
OPEN(open)
OPEN(open64)
FCNTL(fcntl)
FCNTL(fcntl64)

ON_PATH(READS, access, (const char *path, int mode), (path, mode))
ON_PATH(READS, stat, (const char *path, struct stat *info), (path, info))
ON_PATH(READS, stat64, (const char *path, struct stat64 *info), (path, info))
ON_PATH(READS, lstat, (const char *path, struct stat *info), (path, info))
ON_PATH(READS, lstat64, (const char *path, struct stat64 *info), (path, info))
ON_PATH(READS, nftw, (const char *path, __nftw_func_t visit, int most, int flags), (path, visit, most, flags))
ON_PATH(CHANGES, mkdir, (const char *path, mode_t mode), (path, mode))
ON_PATH(CHANGES, rmdir, (const char *path), (path))
ON_PATH(exists(path) ? CHANGES : READS, unlink, (const char *path), (path))
ON_PATH(CHANGES, remove, (const char *path), (path))
ON_PATH(CHANGES, rename, (const char *from, const char *path), (from, path))
ON_PATH(CHANGES, link, (const char *from, const char *path), (from, path))
ON_PATH(CHANGES, symlink, (const char *from, const char *path), (from, path))
ON_PATH(CHANGES, chmod, (const char *path, mode_t mode), (path, mode))
ON_PATH(CHANGES, utimensat, (int at, const char *path, const struct timespec times[2], int flags),
        (at, path, times, flags))

ON_FD(READS, ssize_t, read, (int fd, void *data, size_t size), (fd, data, size))
ON_FD(READS, ssize_t, pread, (int fd, void *data, size_t size, off_t at), (fd, data, size, at))
ON_FD(READS, ssize_t, pread64, (int fd, void *data, size_t size, off64_t at), (fd, data, size, at))
ON_FD(READS, int, fstat, (int fd, struct stat *info), (fd, info))
ON_FD(READS, int, fstat64, (int fd, struct stat64 *info), (fd, info))
ON_FD(READS, int, flock, (int fd, int operation), (fd, operation))
ON_FD(CHANGES, ssize_t, sendfile, (int fd, int from, off_t *at, size_t size), (fd, from, at, size))
ON_FD(CHANGES, int, ftruncate, (int fd, off_t size), (fd, size))
ON_FD(CHANGES, int, ftruncate64, (int fd, off64_t size), (fd, size))
ON_FD(CHANGES, int, fchmod, (int fd, mode_t mode), (fd, mode))
ON_FD(SYNCS, int, fsync, (int fd), (fd))
ON_FD(SYNCS, int, fdatasync, (int fd), (fd))

WRAP(ssize_t, write, (int fd, const void *data, size_t size), (fd, data, size),
     fd_fails(CHANGES, "write", fd), failed_after(NEXT(write)(fd, data, part_of(size))))
WRAP(ssize_t, pwrite, (int fd, const void *data, size_t size, off_t at), (fd, data, size, at),
     fd_fails(CHANGES, "pwrite", fd), failed_after(NEXT(pwrite)(fd, data, part_of(size), at)))
WRAP(ssize_t, pwrite64, (int fd, const void *data, size_t size, off64_t at), (fd, data, size, at),
     fd_fails(CHANGES, "pwrite", fd), failed_after(NEXT(pwrite64)(fd, data, part_of(size), at)))
WRAP(ssize_t, readlink, (const char *path, char *to, size_t size), (path, to, size),
     path_fails(READS, "readlink", path), -1)
WRAP(DIR *, opendir, (const char *path), (path), path_fails(READS, "opendir", path), NULL)
WRAP(struct dirent *, readdir, (DIR *listing), (listing), fd_fails(READS, "readdir", dirfd(listing)), NULL)
WRAP(FILE *, fopen, (const char *path, const char *mode), (path, mode),
     path_fails(effect_of_open(path, *mode == 'w' ? O_TRUNC : *mode == 'a' ? O_CREAT : 0), "fopen", path), NULL)
WRAP(size_t, fread, (void *data, size_t size, size_t count, FILE *stream), (data, size, count, stream),
     stream_fails(READS, "fread", stream), 0)
WRAP(char *, fgets, (char *line, int size, FILE *stream), (line, size, stream),
     stream_fails(READS, "fgets", stream), NULL)
WRAP(size_t, fwrite, (const void *data, size_t size, size_t count, FILE *stream), (data, size, count, stream),
     stream_fails(CHANGES, "fwrite", stream), 0)
WRAP(int, fflush, (FILE *stream), (stream),
     stream && __fpending(stream) && stream_fails(CHANGES, "fflush", stream), EOF)
WRAP(int, fclose, (FILE *stream), (stream),
     __fpending(stream) && stream_fails(CHANGES, "fclose", stream), (int)failed_after(NEXT(fclose)(stream)))
/* clang-format on */

/* dlsym() may give the old version of realpath(), which cannot allocate its result. */
char *realpath(const char *path, char *resolved) {
    if (path_fails(READS, "realpath", path)) return NULL;
    return resolved ? NEXT(realpath)(path, resolved) : canonicalize_file_name(path);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
