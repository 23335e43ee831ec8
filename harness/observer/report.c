#include "harness/observer/report.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

const char *entry_describe(struct arena *arena, const char *path) {
    struct stat info;
    char target[PATH_MAX];
    if (lstat(path, &info) != 0)
        return errno == ENOENT || errno == ENOTDIR ? ENTRY_ABSENT : arena_printf(arena, "error %d", errno);
    if (!S_ISLNK(info.st_mode))
        return S_ISREG(info.st_mode) ? ENTRY_FILE : S_ISDIR(info.st_mode) ? ENTRY_FOLDER : ENTRY_SPECIAL;
    ssize_t length = readlink(path, target, sizeof target);
    return length < 0 ? arena_printf(arena, "error %d", errno)
                      : arena_printf(arena, ENTRY_LINK "%.*s", (int)length, target);
}
