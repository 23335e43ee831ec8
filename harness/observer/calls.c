#include "base/file.h"
#include "harness/observer/parts.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/syscall.h>
#include <unistd.h>

enum action {
    OPEN,
    RUN,
    EXAMINE,
    PROBE,
    REPLACE, /* creates or removes */
    MODIFY,  /* changes metadata or a part of the content, or gives the file another name too */
    MOVE,
};

/* In place of an argument's index. */
enum { CWD = -1, FOLLOWS = -1, STAYS = -2 };
enum { SYS_FCHMODAT2 = 452, SCRIPT_LINE = 256, MOST_INTERPRETERS = 5, LARGEST_MAP = 1 << 20 };

/* A row for each path that a call takes. Calls on a descriptor need none, since it was opened by a path. */
static const struct path_call {
    long number;
    enum action action;
    int folder, path; /* indices of arguments */
    int flags;        /* of O_ flags for OPEN, else of AT_ flags; or whether the call follows a link at the end */
} path_calls[] = {
    {SYS_openat, OPEN, 0, 1, 2},
    {SYS_execve, RUN, CWD, 0, FOLLOWS},
    {SYS_execveat, RUN, 0, 1, FOLLOWS},
#ifdef SYS_newfstatat
    {SYS_newfstatat, EXAMINE, 0, 1, 3},
#endif
    {SYS_statx, EXAMINE, 0, 1, 2},
    {SYS_faccessat, EXAMINE, 0, 1, FOLLOWS},
    {SYS_faccessat2, EXAMINE, 0, 1, 3},
    {SYS_getxattr, EXAMINE, CWD, 0, FOLLOWS},
    {SYS_lgetxattr, EXAMINE, CWD, 0, STAYS},
    {SYS_listxattr, EXAMINE, CWD, 0, FOLLOWS},
    {SYS_llistxattr, EXAMINE, CWD, 0, STAYS},
    {SYS_readlinkat, PROBE, 0, 1, STAYS},
    {SYS_chdir, PROBE, CWD, 0, FOLLOWS},
    {SYS_statfs, PROBE, CWD, 0, FOLLOWS},
    {SYS_inotify_add_watch, PROBE, CWD, 1, FOLLOWS},
    {SYS_name_to_handle_at, PROBE, 0, 1, FOLLOWS},
    {SYS_mkdirat, REPLACE, 0, 1, STAYS},
    {SYS_mknodat, REPLACE, 0, 1, STAYS},
    {SYS_unlinkat, REPLACE, 0, 1, STAYS},
    {SYS_symlinkat, REPLACE, 1, 2, STAYS},
    {SYS_linkat, MODIFY, 0, 1, FOLLOWS},
    {SYS_linkat, REPLACE, 2, 3, STAYS},
    {SYS_renameat2, MOVE, 0, 1, STAYS},
    {SYS_renameat2, REPLACE, 2, 3, STAYS},
#ifdef SYS_renameat
    {SYS_renameat, MOVE, 0, 1, STAYS},
    {SYS_renameat, REPLACE, 2, 3, STAYS},
#endif
    {SYS_truncate, MODIFY, CWD, 0, FOLLOWS},
    {SYS_fchmodat, MODIFY, 0, 1, FOLLOWS},
    {SYS_FCHMODAT2, MODIFY, 0, 1, 3},
    {SYS_fchownat, MODIFY, 0, 1, 4},
    {SYS_utimensat, MODIFY, 0, 1, 3},
    {SYS_setxattr, MODIFY, CWD, 0, FOLLOWS},
    {SYS_lsetxattr, MODIFY, CWD, 0, STAYS},
    {SYS_removexattr, MODIFY, CWD, 0, FOLLOWS},
    {SYS_lremovexattr, MODIFY, CWD, 0, STAYS},
#ifdef __x86_64__ /* AArch64 has only the calls above */
    {SYS_open, OPEN, CWD, 0, 1},
    {SYS_creat, REPLACE, CWD, 0, FOLLOWS},
    {SYS_stat, EXAMINE, CWD, 0, FOLLOWS},
    {SYS_lstat, EXAMINE, CWD, 0, STAYS},
    {SYS_access, EXAMINE, CWD, 0, FOLLOWS},
    {SYS_readlink, PROBE, CWD, 0, STAYS},
    {SYS_mkdir, REPLACE, CWD, 0, STAYS},
    {SYS_mknod, REPLACE, CWD, 0, STAYS},
    {SYS_rmdir, REPLACE, CWD, 0, STAYS},
    {SYS_unlink, REPLACE, CWD, 0, STAYS},
    {SYS_symlink, REPLACE, CWD, 1, STAYS},
    {SYS_link, MODIFY, CWD, 0, FOLLOWS},
    {SYS_link, REPLACE, CWD, 1, STAYS},
    {SYS_rename, MOVE, CWD, 0, STAYS},
    {SYS_rename, REPLACE, CWD, 1, STAYS},
    {SYS_chmod, MODIFY, CWD, 0, FOLLOWS},
    {SYS_chown, MODIFY, CWD, 0, FOLLOWS},
    {SYS_lchown, MODIFY, CWD, 0, STAYS},
    {SYS_utime, MODIFY, CWD, 0, FOLLOWS},
    {SYS_utimes, MODIFY, CWD, 0, FOLLOWS},
    {SYS_futimesat, MODIFY, 0, 1, FOLLOWS},
#endif
};

static bool is_listing(long number) {
#ifdef __x86_64__
    if (number == SYS_getdents) return true;
#endif
    return number == SYS_getdents64;
}

/* `folder` is a descriptor of the thread's, or AT_FDCWD. */
static struct lookup look_up(struct observation *seen, struct arena *arena, pid_t thread, int folder, const char *name,
                             bool follows) {
    const char *start = folder == AT_FDCWD ? arena_printf(arena, "/proc/%d/cwd", thread)
                                           : arena_printf(arena, "/proc/%d/fd/%d", thread, folder);
    return accesses_look_up(seen, arena, thread, *name ? path_join(arena, start, name) : start, follows);
}

static const char *interpreter_of(struct arena *arena, const char *path) {
    char line[SCRIPT_LINE + 1] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return NULL;
    bool is_script = read(fd, line, SCRIPT_LINE) > 2 && text_starts(line, "#!");
    close(fd);
    return is_script ? text_until(arena, line + 2 + strspn(line + 2, " \t"), " \t\n") : NULL;
}

/* The kernel opens a script's interpreter by itself. */
static void note_program(struct observation *seen, struct arena *arena, pid_t thread, struct lookup program) {
    for (int depth = 0; depth <= MOST_INTERPRETERS && !seen->missed; depth++) {
        accesses_note(seen, program.access, USE_READ);
        if (!text_equal(program.entry, ENTRY_FILE)) return;
        seen->missed = hidden_by_program(program.access->path);
        const char *interpreter = interpreter_of(arena, program.access->path);
        if (!interpreter) return;
        program = look_up(seen, arena, thread, AT_FDCWD, interpreter, true);
    }
}

struct effect {
    unsigned always, on_success;
};

static struct effect effect_of_open(struct observation *seen, struct lookup found, uint64_t flags) {
    bool is_own = found.access->uses & USE_REPLACED, is_absent = text_equal(found.entry, ENTRY_ABSENT);
    if (text_equal(found.entry, ENTRY_SPECIAL) && !is_own && !accesses_is_virtual(found.access->path))
        seen->missed = "it opened a named pipe or a device";
    if (flags & (O_DIRECTORY | O_PATH)) return (struct effect){USE_PROBED | USE_EXAMINED, 0};
    bool discards = flags & O_TRUNC || (flags & O_CREAT && flags & O_EXCL);
    unsigned always = (flags & O_ACCMODE) == O_WRONLY || discards ? USE_PROBED : USE_READ;
    if (discards || (flags & O_CREAT && is_absent)) return (struct effect){always, USE_WRITTEN | USE_REPLACED};
    return (struct effect){always, (flags & O_ACCMODE) == O_RDONLY ? 0 : USE_WRITTEN};
}

static struct effect effect_of(struct observation *seen, enum action action, struct lookup found, bool follows) {
    switch (action) {
    case EXAMINE: return (struct effect){follows ? USE_EXAMINED : USE_EXAMINED | USE_PROBED, 0};
    case REPLACE: return (struct effect){USE_PROBED, USE_WRITTEN | USE_REPLACED};
    case MODIFY: return (struct effect){USE_READ, USE_WRITTEN};
    case MOVE:
        if (text_equal(found.entry, ENTRY_FOLDER)) seen->missed = "it renamed a folder";
        return (struct effect){USE_READ, USE_WRITTEN | USE_REPLACED};
    default: return (struct effect){USE_PROBED, 0};
    }
}

static void enter_path_call(struct observation *seen, struct thread *thread, const struct path_call *call,
                            const uint64_t *args, size_t slot) {
    SCRATCH_ARENA(arena);
    char name[PATH_MAX];
    if (!args[call->path]) return; /* the call is about its descriptor */
    if (!memchr(name, 0, tracer_read(thread->id, args[call->path], name, sizeof name))) {
        seen->missed = "a path could not be read from its memory";
        return;
    }
    if (!*name && call->action != RUN) return;
    thread->is_importing = thread->saw_import_mark;
    thread->saw_import_mark = text_equal(name, IMPORT_MARK);
    bool follows =
        call->flags < 0 ? call->flags == FOLLOWS : call->action == OPEN || !(args[call->flags] & AT_SYMLINK_NOFOLLOW);
    int folder = call->folder == CWD ? AT_FDCWD : (int)args[call->folder];
    struct lookup found = look_up(seen, &arena, thread->id, folder, name, follows);
    if (call->action == RUN) {
        note_program(seen, &arena, thread->id, found);
        return;
    }
    struct effect effect = call->action == OPEN ? effect_of_open(seen, found, args[call->flags])
                                                : effect_of(seen, call->action, found, follows);
    accesses_note(seen, found.access, effect.always);
    thread->pending[slot].access = found.access;
    thread->pending[slot].uses = effect.on_success;
    thread->pending[slot].must_fail = !(effect.on_success & USE_REPLACED) && text_equal(found.entry, ENTRY_ABSENT) &&
                                      !accesses_is_virtual(found.access->path);
}

void calls_enter(struct observation *seen, struct thread *thread, uint64_t number, const uint64_t *args) {
    memset(thread->pending, 0, sizeof thread->pending);
    seen->missed = hidden_by_call(thread->id, number, args);
    thread->missed_on_success = hidden_by_success(number);
    thread->is_listing = is_listing((long)number);
    if (thread->is_listing) {
        SCRATCH_ARENA(arena);
        struct lookup folder = look_up(seen, &arena, thread->id, (int)args[0], "", true);
        accesses_note(seen, folder.access, thread->is_importing ? USE_SEARCHED : USE_LISTED);
    }
    for (size_t i = 0, slot = 0; i < ARRAY_LEN(path_calls) && !seen->missed; i++)
        if (path_calls[i].number == (long)number) enter_path_call(seen, thread, &path_calls[i], args, slot++);
}

void calls_leave(struct observation *seen, struct thread *thread, int64_t result) {
    if (thread->is_listing && result <= 0) thread->is_importing = false;
    /* A connection that is in progress, or was interrupted, may yet succeed. */
    bool has_failed = result == -ENOENT || result == -ECONNREFUSED || result == -ENOSYS || result == -EPERM;
    if (thread->missed_on_success && !has_failed) seen->missed = thread->missed_on_success;
    for (size_t i = 0; i < MOST_PATHS && result >= 0; i++) {
        if (thread->pending[i].access) accesses_note(seen, thread->pending[i].access, thread->pending[i].uses);
        if (thread->pending[i].must_fail) seen->missed = "it reached a file by a path that could not be followed";
    }
}

/* By now the kernel has mapped the program's loader, or the emulator that it runs under. */
void calls_note_exec(struct observation *seen, struct thread *thread) {
    SCRATCH_ARENA(arena);
    char *map = NULL;
    *thread = (struct thread){.id = thread->id, .next = thread->next};
    if (!file_read(&arena, &map, NULL, arena_printf(&arena, "/proc/%d/maps", thread->id), LARGEST_MAP, ERROR_IGNORED))
        seen->missed = "it ran a program that may not be inspected";
    for (const char *line; (line = strsep(&map, "\n"));) {
        const char *path = strchr(line, '/');
        if (path) accesses_note(seen, accesses_look_up(seen, &arena, thread->id, path, true).access, USE_READ);
    }
}
