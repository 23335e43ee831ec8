#include "harness/remote/agent/warden.h"

#include "base/file.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_STATUS = 128 };

static void kill_children(void) {
    struct arena arena = {0};
    struct strings names = {0};
    struct error unreadable;
    folder_list(&arena, &names, "/proc", &unreadable);
    for (size_t i = 0; i < names.count; i++) {
        pid_t pid = (pid_t)strtol(names.items[i], NULL, 10);
        /* Only a child can be waited for. */
        if (pid > 0 && waitid(P_PID, (id_t)pid, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0) kill(pid, SIGKILL);
    }
    arena_free(&arena);
}

static int await_agent(pid_t agent, const sigset_t *signals) {
    for (;;) {
        int number = sigwaitinfo(signals, NULL), status = 0;
        if (number > 0 && number != SIGCHLD) kill(agent, SIGTERM);
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
            if (ended == agent) return status;
    }
}

/* Orphans become our children, and so do theirs once they are killed. */
static void keep_watch(pid_t agent, const sigset_t *signals) {
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    int status = await_agent(agent, signals);
    do kill_children();
    while (wait(NULL) > 0);
    if (WIFSIGNALED(status)) fprintf(stderr, "the agent was killed by SIG%s\n", sigabbrev_np(WTERMSIG(status)));
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS + WTERMSIG(status));
}

bool warden_post(struct error *err) {
    static const int numbers[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGPIPE};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++) {
        signal(numbers[i], SIG_DFL); /* in case the launcher left it ignored */
        sigaddset(&signals, numbers[i]);
    }
    sigprocmask(SIG_BLOCK, &signals, &before);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t agent = fork();
    if (agent < 0) return fail_errno(err, "cannot start the agent");
    if (agent > 0) keep_watch(agent, &signals);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return true;
}
