#include "harness/observer/parts.h"

#include <linux/sched.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

/* mseal, of Linux 6.10. Calls from 424 on have the same number on every architecture. */
enum { LAST_KNOWN_CALL = 462, SOCKET_TYPE_MASK = 0xf };

static const char DEBUGS[] = "it traces a process, as a debugger or a leak checker does";
static const char MOUNTS[] = "it has mounts or a root of its own";
static const char TALKS[] = "it talks to another program, which may read files for it";

static const char *hidden_by_clone(uint64_t flags) {
    if (flags & CLONE_UNTRACED) return DEBUGS;
    return flags & (CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWUSER) ? MOUNTS : NULL;
}

const char *hidden_by_call(pid_t thread, uint64_t number, const uint64_t *args) {
    uint64_t flags = 0;
    switch (number) {
    case SYS_ptrace:
    case SYS_process_vm_readv:
    case SYS_pidfd_getfd: return DEBUGS;
    case SYS_clone:
    case SYS_unshare: return hidden_by_clone(args[0]);
    case SYS_clone3:
        return hidden_by_clone(tracer_read(thread, args[0], &flags, sizeof flags) == sizeof flags ? flags : UINT64_MAX);
    case SYS_chroot:
    case SYS_pivot_root:
    case SYS_setns:
    case SYS_mount:
    case SYS_umount2:
    case SYS_open_tree:
    case SYS_move_mount:
    case SYS_fsmount: return MOUNTS;
    /* Only a stream must connect or listen before it talks. */
    case SYS_socket: return (args[1] & SOCKET_TYPE_MASK) == SOCK_STREAM ? NULL : TALKS;
    case SYS_sendto: return args[3] & MSG_FASTOPEN ? TALKS : NULL;
    case SYS_sendmsg: return args[2] & MSG_FASTOPEN ? TALKS : NULL;
    case SYS_listen:
    case SYS_shmat:
    case SYS_msgget:
    case SYS_mq_open: return TALKS;
    case SYS_renameat2: return args[4] & RENAME_EXCHANGE ? "it exchanged two files" : NULL;
    case SYS_openat2:
    case SYS_open_by_handle_at:
    case SYS_fanotify_init: return "it opens files in an unusual way";
    default: return number > LAST_KNOWN_CALL ? "it made an unknown system call" : NULL;
    }
}

/* The C library tries nscd's socket at each look-up of a user, and some libraries test for io_uring. */
const char *hidden_by_success(uint64_t number) {
    if (number == SYS_io_uring_setup) return "it uses io_uring";
    return number == SYS_connect ? TALKS : NULL;
}

/* Traced, such a program would start without its privileges. */
const char *hidden_by_program(const char *path) {
    struct stat info;
    bool is_privileged = (stat(path, &info) == 0 && info.st_mode & (S_ISUID | S_ISGID)) ||
                         getxattr(path, "security.capability", NULL, 0) > 0;
    return is_privileged ? "it runs a program that gains privileges" : NULL;
}
