#include "base/supervisor.h"

#include "base/clock.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Between SIGTERM and SIGKILL, for git to remove its lock files and ssh its socket. */
static const double GRACE_PERIOD = 0.2;
enum { SIGNAL_STATUS = 128, MOST_INHERITED = 64 };

static pid_t supervisor;
/* Children from before the exec that started this program, as in `bench-run > >(tee log)`. They are not ours to end. */
static pid_t inherited[MOST_INHERITED];
static size_t inherited_count;

static bool peek(idtype_t type, pid_t pid, siginfo_t *info) {
    return waitid(type, (id_t)pid, info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* Counts the children for which act() succeeds. Allocates nothing, since a signal handler calls it. */
static size_t each_child(bool (*act)(pid_t child, int number), int number) {
    int folder = peek(P_ALL, 0, &(siginfo_t){0}) ? open("/proc", O_RDONLY | O_CLOEXEC) : -1;
    if (folder < 0) return 0;
    struct dirent64 entries[32];
    size_t count = 0;
    for (ssize_t length; (length = getdents64(folder, entries, sizeof entries)) > 0;)
        for (const char *at = (char *)entries; at < (char *)entries + length; at += ((struct dirent64 *)at)->d_reclen) {
            pid_t pid = (pid_t)strtol(at + offsetof(struct dirent64, d_name), NULL, 10);
            /* Only a child can be waited for. */
            count += pid > 0 && peek(P_PID, pid, &(siginfo_t){0}) && act(pid, number);
        }
    close(folder);
    return count;
}

static bool note_inherited(pid_t child, int number) {
    (void)number;
    if (inherited_count < MOST_INHERITED) inherited[inherited_count++] = child;
    return true;
}

/* False for a child that we may not signal, such as one that sudo started: waiting for it could last for ever. */
static bool end_child(pid_t child, int number) {
    for (size_t i = 0; i < inherited_count; i++)
        if (inherited[i] == child) return false;
    return waitpid(child, NULL, WNOHANG) == child || kill(child, number) == 0;
}

/* The children of each that ends become ours, so this goes on until a pass finds none. */
static void end_descendants(double grace) {
    for (double end = clock_now() + grace; each_child(end_child, clock_now() < end ? SIGTERM : SIGKILL);)
        clock_sleep(1e-3);
}

void supervisor_end_descendants(void) {
    if (supervisor) end_descendants(GRACE_PERIOD);
}

/* What process_start() starts leads a group within our session, and its status belongs to process_stop(). */
void supervisor_reap_orphans(void) {
    for (siginfo_t ended = {0}; supervisor && peek(P_ALL, 0, &ended) && ended.si_pid; ended.si_pid = 0) {
        if (getpgid(ended.si_pid) == ended.si_pid && getsid(ended.si_pid) == getsid(0)) return;
        waitpid(ended.si_pid, NULL, 0);
    }
}

pid_t supervisor_pid(void) {
    return supervisor ? supervisor : getpid();
}

bool supervisor_was_killed(void) {
    return supervisor && getppid() != supervisor;
}

static int pass_signals_on(pid_t child, const sigset_t *signals) {
    for (;;) {
        int number = sigwaitinfo(signals, NULL), status = 0;
        if (number > 0 && number != SIGCHLD) kill(child, number);
        if (number == SIGTSTP) raise(SIGSTOP);
        if (waitpid(child, &status, WNOHANG) == child) return status;
    }
}

static void supervise(pid_t child, const char *name, sigset_t *signals) {
    prctl(PR_SET_NAME, "bench-supervise"); /* so that `killall bench-run` leaves one of the two */
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    int status = pass_signals_on(child, signals), number = WTERMSIG(status);
    end_descendants(0);
    if (WIFEXITED(status)) _exit(WEXITSTATUS(status));
    if (name) fprintf(stderr, "%s was killed by SIG%s\n", name, sigabbrev_np(number));
    prctl(PR_SET_DUMPABLE, 0); /* a core file should be the child's */
    signal(number, SIG_DFL);
    sigdelset(signals, number);
    if (!name && sigprocmask(SIG_SETMASK, signals, NULL) == 0) raise(number);
    _exit(SIGNAL_STATUS + number);
}

/* The child still holds its locks here, so no other run starts before the CPUs are free. */
static void on_supervisor_killed(int number) {
    end_descendants(0);
    _exit(SIGNAL_STATUS + number);
}

bool supervisor_start(const char *name, struct error *err) {
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    signal(SIGCHLD, SIG_DFL); /* in case it was left ignored */
    each_child(note_inherited, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    supervisor = getpid();
    pid_t child = fork();
    if (child > 0) supervise(child, name, &all);
    if (child < 0) return fail_errno(err, "cannot start a process");
    /* In a group of its own, the child survives a SIGKILL of the supervisor's group. It still writes to the terminal.
     */
    setpgid(0, 0);
    signal(SIGTTOU, SIG_IGN);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = on_supervisor_killed}, NULL);
    prctl(PR_SET_PDEATHSIG, SIGRTMIN);
    if (getppid() != supervisor) raise(SIGRTMIN);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return true;
}
