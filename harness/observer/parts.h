/* The parts of bench-observe, which finds out which files a command and its descendants use. See report.h.
 *
 * It stops them at every system call with ptrace, so neither a static program nor a direct call escapes it. A seccomp
 * filter would stop them less often, but it cannot be taken off again: it would disable setuid programs, and fail every
 * file call of a daemon that outlives its observer. With user notification, a signal can also make stat() fail with
 * EINTR. A tracer can simply exit before any call that it would disturb or could not follow, and the command goes on.
 */
#pragma once

#include "base/map.h"
#include "harness/observer/report.h"

#include <sys/types.h>

/* accesses.c: the paths that were used. */

struct access {
    const char *path;
    const char *entry; /* what was there before the first use */
    unsigned uses;
    struct access *next;
};

struct observation {
    struct arena arena;
    struct map by_path;
    struct access *accesses;
    const char *missed; /* set it to end the observation */
};

struct lookup {
    struct access *access; /* where the path ends, or else its first part that is no folder */
    const char *entry;     /* what is there now */
};

/* Follows an absolute path as the kernel would for that thread, and notes each link on the way as probed. */
struct lookup accesses_look_up(struct observation *seen, struct arena *scratch, pid_t thread, const char *path,
                               bool follows_last);
/* Adds to a path's uses. Reading what the command has replaced is no use. */
void accesses_note(struct observation *seen, struct access *access, unsigned uses);
/* True below /proc, /sys and /dev, whose files show the machine's state and hold no one's work. */
bool accesses_is_virtual(const char *path);
void accesses_write_report(struct observation *seen, const char *path);

/* calls.c: what each system call does to files. */

enum { MOST_PATHS = 2 };

struct thread {
    pid_t id;
    struct {
        struct access *access;
        unsigned uses;  /* that it will have had if the call succeeds */
        bool must_fail; /* the path led nowhere just before the call */
    } pending[MOST_PATHS];
    const char *missed_on_success;
    bool is_listing;
    bool saw_import_mark; /* in its last call on a path */
    bool is_importing;    /* from the call after that until the end of the listing */
    struct thread *next;
};

void calls_enter(struct observation *seen, struct thread *thread, uint64_t number, const uint64_t *args);
void calls_leave(struct observation *seen, struct thread *thread, int64_t result);
/* For a thread that has just become another program. */
void calls_note_exec(struct observation *seen, struct thread *thread);

/* hidden.c: the system calls after which a command could read a file unseen, or that tracing would disturb. */

/* Why the observation must end before the call, or NULL. */
const char *hidden_by_call(pid_t thread, uint64_t number, const uint64_t *args);
/* Why it must end if the call succeeds, or NULL. */
const char *hidden_by_success(uint64_t number);
/* Why it must end before that program starts, or NULL. */
const char *hidden_by_program(const char *path);

/* tracer.c */

bool tracer_attach(pid_t command);
/* Returns when the command has ended or `missed` is set. The threads go on only once this process exits. */
void tracer_follow(struct observation *seen, pid_t command);
/* Reads so many bytes of the thread's memory, or fewer where it ends. Returns how many. */
size_t tracer_read(pid_t thread, uint64_t address, void *bytes, size_t length);

/* meter.c: waits for the command, which is our child, writes the report of its usage, and returns its wait status.
 * SIGCHLD must be blocked. The process *tracer is not counted. */
int meter_follow(pid_t command, const volatile pid_t *tracer, const char *path);
