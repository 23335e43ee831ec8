#include "harness/measure/worker.h"

#include "base/clock.h"
#include "base/interrupt.h"

#include <limits.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* For the last words and the exit status of a worker whose socket has closed. */
static const double DYING_TIME = 2;
static const double LOADING_TIME = 10, ANSWERING_TIME = 0.5;
/* Google Benchmark repeats a run until it is long enough. */
static const double ENGINE_OVERRUN = 20;

const char *worker_sibling(struct arena *arena, const char *name) {
    return process_sibling(arena, name);
}

static struct command worker_command(struct arena *arena, struct strings tool, const struct program *program,
                                     unsigned threads) {
    struct command command = {.env = threads_environment(arena, threads), .share_output = tool.count > 0};
    command.argv = strings_concat(arena, tool, STRINGS(arena, worker_sibling(arena, "bench-worker")));
    strings_push(arena, &command.env, "BENCH_TOKEN");
    strings_extend(arena, &command.env, program->env);
    if (program->libraries) {
        strings_printf(arena, &command.env, "LD_AUDIT=%s", worker_sibling(arena, "bench-redirect.so"));
        strings_printf(arena, &command.env, "PLUMBLINE_LIBRARIES=%s", program->libraries);
    }
    return command;
}

/* A program that takes the CPU for a moment also takes the caches. Only a privileged user may keep it away, and one
 * who ran us under nice(1) has chosen otherwise. */
static void ask_for_priority(pid_t pid) {
    if (getpriority(PRIO_PROCESS, 0) == 0) setpriority(PRIO_PROCESS, (id_t)pid, PRIO_MIN);
}

bool worker_start(struct worker *worker, const struct program *program, unsigned threads, struct error *err) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_errno(err, "cannot make a socket");
    SCRATCH_ARENA(arena);
    struct command command = worker_command(&arena, worker->tool, program, threads);
    bool ok = process_start(&worker->process, &command, ends[1], WORKER_SOCKET, err);
    close(ends[1]);
    worker->socket = ends[0];
    worker->pid = worker->process.pid;
    worker->paused = false;
    if (ok && !worker->tool.count) ask_for_priority(worker->pid);
    if (ok) return true;
    close(ends[0]);
    err->kind = worker->tool.count ? ERR_INPUT : ERR_SYSTEM;
    return !worker->tool.count && fail_hint(err, "bench-worker must lie beside bench-run");
}

int worker_stop(struct worker *worker) {
    if (worker->process.pid) close(worker->socket);
    return process_stop(&worker->process);
}

void worker_pause(struct worker *worker) {
    char path[32];
    struct stat tasks;
    snprintf(path, sizeof path, "/proc/%d/task", (int)worker->pid);
    /* That folder has two links, and one more for each thread. */
    if (!worker->process.pid || worker->paused || stat(path, &tasks) != 0 || tasks.st_nlink <= 3) return;
    kill(worker->pid, SIGSTOP);
    waitid(P_PID, (id_t)worker->pid, &(siginfo_t){0}, WSTOPPED | WEXITED | WNOWAIT);
    worker->paused = true;
}

void worker_resume(struct worker *worker) {
    if (worker->process.pid && worker->paused) kill(worker->pid, SIGCONT);
    worker->paused = false;
}

int worker_finish(struct worker *worker) {
    if (!worker->process.pid) return 0;
    shutdown(worker->socket, SHUT_RDWR);
    /* Even after Ctrl-C: a profiler that is killed leaves no profile. */
    waitid(P_PID, (id_t)worker->process.pid, &(siginfo_t){0}, WEXITED | WNOWAIT);
    return worker_stop(worker);
}

static bool fail_ended(struct worker *worker, enum process_event event, double timeout, struct error *err) {
    if (event == PROCESS_READABLE && process_wait(&worker->process, -1, clock_now() + DYING_TIME) == PROCESS_ENDED)
        event = PROCESS_ENDED;
    int status = worker_stop(worker);
    if (!interrupt_check(err)) return false;
    SCRATCH_ARENA(arena);
    const char *log = log_text(&arena, &worker->process.log), *what = "broke its connection to the harness";
    if (event == PROCESS_TIMED_OUT)
        what = arena_printf(&arena, "was still %s after the timeout of %g s", worker->doing, timeout);
    else if (event == PROCESS_ENDED && WIFEXITED(status))
        what = arena_printf(&arena, "called exit(%d) while %s", WEXITSTATUS(status), worker->doing);
    else if (event == PROCESS_ENDED)
        what = arena_printf(&arena, "%s while %s", process_describe_end(&arena, status), worker->doing);
    error_set(err, event == PROCESS_TIMED_OUT ? ERR_TIMEOUT : ERR_CRASHED, "it %s%s%s", what,
              *log ? "; it printed:\n" : "", log);
    if (event == PROCESS_ENDED && WIFSIGNALED(status) && WTERMSIG(status) == SIGILL)
        error_set_hint(err, "it may have been built for a CPU with more features than this one");
    return false;
}

/* `slack` is added to the wait, for all but the one call that the timeout is about. */
static bool await_reply(struct worker *worker, double timeout, double slack, struct error *err) {
    struct reply *reply = &worker->reply;
    enum process_event event = process_wait(&worker->process, worker->socket, clock_now() + timeout + slack);
    ssize_t length = event == PROCESS_READABLE ? recv(worker->socket, reply, sizeof *reply, 0) : -1;
    if (length < (ssize_t)offsetof(struct reply, text) || reply->magic != REPLY_MAGIC)
        return fail_ended(worker, event, timeout, err);
    worker->pid = reply->pid;
    if (!reply->ok) *err = reply->err;
    return reply->ok && interrupt_check(err);
}

/* A dead worker shows in the wait for its reply. The job may be NULL, and the descriptor -1. */
static void send_request(const struct worker *worker, struct request request, const struct worker_job *job, int fd) {
    union {
        struct cmsghdr header;
        char room[CMSG_SPACE(sizeof fd)];
    } control = {.room = ""};
    control.header =
        (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(&control.header), &fd, sizeof fd);
    struct iovec parts[] = {{&request, sizeof request}, {(void *)job, job ? sizeof *job : 0}};
    struct msghdr message = {
        .msg_iov = parts, .msg_iovlen = 2, .msg_control = &control, .msg_controllen = fd < 0 ? 0 : sizeof control};
    sendmsg(worker->socket, &message, MSG_NOSIGNAL);
}

bool worker_open(struct worker *worker, const struct worker_job *job, int pages_fd, double timeout, struct error *err) {
    send_request(worker, (struct request){.operation = job ? OP_OPEN : OP_TWIN}, job, pages_fd);
    worker->doing = "loading";
    return await_reply(worker, timeout, LOADING_TIME, err);
}

void worker_send(struct worker *worker, struct request request) {
    send_request(worker, request, NULL, -1);
    worker->doing = "running";
    worker->request = request;
}

bool worker_await(struct worker *worker, double timeout, struct error *err) {
    const struct request *request = &worker->request;
    /* A request has either a single call or two, or many that together take a few milliseconds. In slices, the other
     * worker's call comes on top, and the wait for a turn that it may leave unanswered. */
    double slack = ANSWERING_TIME + (request->warm_first ? timeout : 0);
    if (request->slice > 0) slack += timeout + 2 * ANSWERING_TIME;
    if (request->operation == OP_ENGINE) slack += LOADING_TIME + ENGINE_OVERRUN * request->min_time;
    return await_reply(worker, timeout, slack, err);
}

bool worker_ask(struct worker *worker, struct request request, double timeout, struct error *err) {
    worker_send(worker, request);
    return worker_await(worker, timeout, err);
}

bool worker_ask_with_file(struct worker *worker, struct request request, int fd, double timeout, struct error *err) {
    send_request(worker, request, NULL, fd);
    worker->doing = "running";
    return await_reply(worker, timeout, ANSWERING_TIME, err);
}

bool worker_probe_counter(struct arena *arena, const char **absent, const char *event, struct error *err) {
    return worker_probe_counter_of(arena, absent, &(struct program){.folder = "/"}, event, err);
}

bool worker_probe_counter_of(struct arena *arena, const char **absent, const struct program *program, const char *event,
                             struct error *err) {
    struct worker *worker = arena_alloc(arena, 1, sizeof *worker);
    struct worker_job job = {.version = PROTOCOL_VERSION};
    bool ok = job_add(&job, "counter", event, err) &&
              job_add(&job, "counter_module", worker_sibling(arena, "bench-counters.so"), err) &&
              worker_start(worker, program, 1, err) && worker_open(worker, &job, -1, 1, err);
    worker_stop(worker);
    *absent = worker->reply.counters[0].state == COUNTER_COUNTING ? NULL : worker->reply.counters[0].reason;
    return ok;
}
