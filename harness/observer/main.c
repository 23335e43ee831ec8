/* bench-observe: becomes a command, and leaves a process behind that reports which files it uses. See report.h. */
#include "harness/observer/parts.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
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
static void start_tracer(const char *report) {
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
        prctl(PR_SET_PTRACER, (unsigned long)tracer); /* Yama otherwise lets only an ancestor attach */
        if (send(ends[0], "", 1, MSG_NOSIGNAL) == 1) recv(ends[0], &tracer, sizeof tracer, 0);
    }
    close(ends[0]);
}

int main(int argc, char **argv) {
    SCRATCH_ARENA(arena);
    const char *program = take_variable(&arena, OBSERVER_PROGRAM), *report = take_variable(&arena, OBSERVER_REPORT);
    if (!argc || !program || !report) {
        fputs("bench-observe watches generators for bench-run, which starts it\n", stderr);
        return EXIT_USAGE;
    }
    apply_changes(&arena);
    start_tracer(report);
    execv(program, argv);
    fprintf(stderr, "cannot start %s: %s\n", program, strerror(errno));
    _exit(EXIT_CANNOT_START);
}
