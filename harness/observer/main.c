/* bench-observe: runs a command, and reports what it costs and which files it uses. See report.h. */
#include "harness/observer/parts.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, EXIT_CANNOT_START = 127 };

static char *take_variable(struct arena *arena, const char *name) {
    const char *value = getenv(name);
    char *copy = value ? arena_strdup(arena, value) : NULL;
    unsetenv(name);
    return copy;
}

static void apply_changes(struct arena *arena) {
    char *change = NULL;
    for (size_t i = 0; (change = take_variable(arena, arena_printf(arena, OBSERVER_CHANGE "%zu", i))); i++)
        strchr(change, '=') ? putenv(change) : unsetenv(change);
}

/* Closing `link` lets the command start, whether or not it is traced. */
static void trace(pid_t command, int link, const char *report) {
    struct observation seen = {0};
    pid_t self = getpid();
    char permitted = 0;
    /* The end of the command's output must not wait for this process. */
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    if (send(link, &self, sizeof self, MSG_NOSIGNAL) < 0 || recv(link, &permitted, 1, 0) != 1 ||
        !tracer_attach(command))
        return;
    close(link);
    tracer_follow(&seen, command);
    accesses_write_report(&seen, report);
}

/* The tracer is a grandchild, so that a command that waits for all its children does not wait for it. */
static void start_tracer(const char *report, volatile pid_t *id) {
    int ends[2];
    pid_t command = getpid(), tracer = 0;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) return;
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        if (fork() == 0) trace(command, ends[1], report);
        _exit(0);
    }
    close(ends[1]);
    if (child > 0) waitpid(child, NULL, 0);
    if (recv(ends[0], &tracer, sizeof tracer, 0) == sizeof tracer) {
        *id = tracer;
        prctl(PR_SET_PTRACER, (unsigned long)tracer); /* Yama otherwise lets only an ancestor attach */
        if (send(ends[0], "", 1, MSG_NOSIGNAL) == 1) recv(ends[0], &tracer, sizeof tracer, 0);
    }
    close(ends[0]);
}

static _Noreturn void end_as(int status) {
    if (WIFEXITED(status)) _exit(WEXITSTATUS(status));
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, WTERMSIG(status));
    prctl(PR_SET_DUMPABLE, 0); /* a core file should be the command's */
    signal(WTERMSIG(status), SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    raise(WTERMSIG(status));
    _exit(EXIT_CANNOT_START);
}

/* Returns in the child, or false. Linux starts a program's peak memory from that of the process which it replaces, so
 * the command must come from this small one. Signals go to the whole group, and are the command's to act on. */
static bool start_meter(const char *usage, volatile pid_t **tracer) {
    sigset_t all, before;
    sigfillset(&all);
    *tracer = mmap(NULL, sizeof **tracer, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (*tracer == MAP_FAILED) return false;
    sigprocmask(SIG_BLOCK, &all, &before);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t command = fork();
    if (command > 0) end_as(meter_follow(command, *tracer, usage));
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return command == 0;
}

int main(int argc, char **argv) {
    SCRATCH_ARENA(arena);
    const char *program = take_variable(&arena, OBSERVER_PROGRAM), *report = take_variable(&arena, OBSERVER_REPORT);
    const char *usage = take_variable(&arena, OBSERVER_USAGE);
    volatile pid_t *tracer = NULL;
    if (!argc || !program || !usage) {
        fputs("bench-observe watches generators and compilers for bench-run, which starts it\n", stderr);
        return EXIT_USAGE;
    }
    if (start_meter(usage, &tracer)) {
        apply_changes(&arena);
        if (report) start_tracer(report, tracer);
        execv(program, argv);
    }
    fprintf(stderr, "cannot start %s: %s\n", program, strerror(errno));
    _exit(EXIT_CANNOT_START);
}
