#include "harness/observer/parts.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

/* A call costs about 20 us, so this bounds the delay to a few seconds. Building one TVM kernel takes 25,000. */
enum { MOST_CALLS = 250000 };
enum { CALL_STOP = SIGTRAP | 0x80, SMALLEST_PAGE = 4096 };

/* The architectures whose calls on paths are all in calls.c. */
#if defined(__x86_64__) || defined(__aarch64__)
static const bool KNOWS_CALLS = true;
#else
static const bool KNOWS_CALLS = false;
#endif

struct tracer {
    struct observation *seen;
    struct map by_id;
    struct thread *threads; /* all that there have been */
    uint32_t abi;           /* of the first call, which is bench-observe's own */
    size_t calls;
};

/* The C library's ptrace() wants numbers as pointers. */
static bool request(long what, pid_t thread, uintptr_t address, uintptr_t data) {
    return syscall(SYS_ptrace, what, (long)thread, address, data) >= 0;
}

bool tracer_attach(pid_t command) {
    uintptr_t options =
        PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC;
    return KNOWS_CALLS && request(PTRACE_SEIZE, command, 0, options) && request(PTRACE_INTERRUPT, command, 0, 0);
}

size_t tracer_read(pid_t thread, uint64_t address, void *bytes, size_t length) {
    /* In two pieces, since the next page need not be mapped. */
    size_t in_page = SMALLEST_PAGE - address % SMALLEST_PAGE, first = in_page < length ? in_page : length;
    char *start = (char *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): it is another process's address
    struct iovec theirs[] = {{start, first}, {start + first, length - first}};
    ssize_t count = process_vm_readv(thread, &(struct iovec){bytes, length}, 1, theirs, ARRAY_LEN(theirs), 0);
    return count < 0 ? 0 : (size_t)count;
}

static struct thread *thread_of(struct tracer *tracer, pid_t id) {
    char key[16];
    snprintf(key, sizeof key, "%d", id);
    struct thread *thread = map_obtain(&tracer->seen->arena, &tracer->by_id, key, sizeof *thread);
    if (thread->id) return thread;
    *thread = (struct thread){.id = id, .next = tracer->threads};
    return tracer->threads = thread;
}

static void on_call(struct tracer *tracer, struct thread *thread) {
    struct observation *seen = tracer->seen;
    struct __ptrace_syscall_info call = {0};
    if (!request(PTRACE_GET_SYSCALL_INFO, thread->id, sizeof call, (uintptr_t)&call)) {
        if (errno != ESRCH) seen->missed = "Linux is older than 5.3"; /* else the thread has just been killed */
        return;
    }
    if (!tracer->abi) tracer->abi = call.arch;
    if (call.op == PTRACE_SYSCALL_INFO_EXIT)
        calls_leave(seen, thread, call.exit.rval);
    else if (call.arch != tracer->abi)
        seen->missed = "it makes the system calls of another architecture";
    else if (++tracer->calls > MOST_CALLS)
        seen->missed = "it makes too many system calls";
    else
        calls_enter(seen, thread, call.entry.nr, call.entry.args);
}

static void on_stop(struct tracer *tracer, struct thread *thread, int status) {
    int number = status & 0xff, event = status >> 8;
    unsigned long child = 0;
    bool has_forked = event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK || event == PTRACE_EVENT_CLONE;
    if (number == CALL_STOP) on_call(tracer, thread);
    if (event == PTRACE_EVENT_EXEC) calls_note_exec(tracer->seen, thread);
    if (has_forked && request(PTRACE_GETEVENTMSG, thread->id, 0, (uintptr_t)&child)) thread_of(tracer, (pid_t)child);
    if (tracer->seen->missed) return;
    bool is_suspended = event == PTRACE_EVENT_STOP && number != SIGTRAP;
    uintptr_t delivered = event || number == CALL_STOP ? 0 : (uintptr_t)number;
    request(is_suspended ? PTRACE_LISTEN : PTRACE_SYSCALL, thread->id, 0, delivered);
}

static bool has_ended(const siginfo_t *info) {
    return info->si_pid && info->si_code != CLD_TRAPPED && info->si_code != CLD_STOPPED;
}

static bool any_lives(const struct tracer *tracer) {
    for (const struct thread *thread = tracer->threads; thread; thread = thread->next) {
        siginfo_t info = {0};
        if (waitid(P_PID, (id_t)thread->id, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0 && !has_ended(&info))
            return true;
    }
    return false;
}

/* Its parent sees the command end only once the tracer has collected it. So events are only peeked at. */
void tracer_follow(struct observation *seen, pid_t command) {
    struct tracer tracer = {.seen = seen};
    while (!seen->missed) {
        siginfo_t info = {0};
        if (waitid(P_ALL, 0, &info, WEXITED | WNOWAIT | __WALL) != 0) {
            if (errno != EINTR) seen->missed = "its processes were lost";
        } else if (!has_ended(&info)) {
            on_stop(&tracer, thread_of(&tracer, info.si_pid), info.si_status);
        } else if (info.si_pid != command) {
            waitpid(info.si_pid, NULL, __WALL);
        } else {
            if (any_lives(&tracer)) seen->missed = "it left a process running";
            return;
        }
    }
}
