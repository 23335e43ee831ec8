/* bench-worker: the only program in which kernel code runs, so that a crash or a hang is a result. */
#include "harness/worker/parts.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

static struct arena arena;
static struct worker_job job;
static struct reply reply;

#ifdef __SANITIZE_ADDRESS__
/* A kernel's crash must look the same in a sanitized build. */
const char *__asan_default_options(void) {
    return "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:detect_leaks=0";
}
#endif

static bool receive(struct request *request, int *fd) {
    union {
        struct cmsghdr header;
        char room[CMSG_SPACE(sizeof(int))];
    } control;
    struct iovec parts[] = {{request, sizeof *request}, {&job, sizeof job}};
    struct msghdr message = {
        .msg_iov = parts, .msg_iovlen = 2, .msg_control = &control, .msg_controllen = sizeof control};
    if (TEMP_FAILURE_RETRY(recvmsg(WORKER_SOCKET, &message, MSG_CMSG_CLOEXEC)) < (ssize_t)sizeof *request) return false;
    if (message.msg_controllen) memcpy(fd, CMSG_DATA(&control.header), sizeof *fd);
    return true;
}

static bool open_job(int pages_fd, struct error *err) {
    if (job.version != PROTOCOL_VERSION)
        return fail(err, ERR_SYSTEM, "bench-worker is from another build than bench-run");
    /* Counters follow only the threads that start after them, and libraries start theirs when loaded. */
    reply.count = counters_open(&job, reply.counters);
    if (pages_fd < 0) return true;
    char *pages = mapping_open(&job, pages_fd, err);
    if (!pages) return false;
    /* A base's folder may have left the checkout since. */
    if (chdir(job_get(&job, "folder", 0)) != 0 && errno != ENOENT)
        return fail_errno(err, "cannot enter the suite's folder");
    if (!counting_open(&job, err)) return false;
    libraries_count_own();
    void *library = NULL;
    if (!timing_open(&arena, &library, &job, pages, err)) return false;
    if (job_get(&job, "library_folder", 0)) libraries_renew_pages(job_get(&job, "library_folder", 0));
    runtimes_set_threads(library, job.threads);
    return true;
}

static bool prepare_slices(int twin_fd) {
    struct handover *handover = mapping_open_twin(twin_fd);
    return handover && slices_open(handover);
}

static bool move_code(const struct request *request, struct error *err) {
    if (request->code_offset) return copies_move(request->code_offset, err);
    if (request->move_code) libraries_move_code();
    return true;
}

/* Gives the length of the reply's body in *size. */
static bool serve(const struct request *request, int fd, size_t *size, struct error *err) {
    bool ok = true;
    switch (request->operation) {
    case OP_OPEN:
        ok = open_job(fd, err);
        *size = reply.count * sizeof *reply.counters;
        break;
    case OP_RUN:
    case OP_ENGINE:
        ok = move_code(request, err) && mapping_choose(request->twin, err) &&
             (request->operation == OP_RUN ? timing_run : timing_run_engine)(request, &reply.run, err);
        *size = offsetof(struct run_reply, seconds) + request->batches * sizeof *reply.run.seconds;
        break;
    case OP_SAMPLE:
        ok = sampler_run(request, job_get(&job, "library_folder", 0), &reply.sampled, err);
        *size = sizeof reply.sampled;
        break;
    case OP_THREADS:
        reply.count = runtimes_get_threads(reply.runtimes);
        *size = sizeof reply.runtimes;
        break;
    case OP_TWIN: reply.count = prepare_slices(fd); break;
    case OP_COUNT: ok = timing_count(fd, err); break;
    case OP_MOVABLE: ok = copies_open(&arena, job_get(&job, "library_folder", 0), fd, err); break;
    case OP_SET_UP:
    case OP_TEAR_DOWN:
        ok = timing_change_state(request, &reply, err);
        *size = offsetof(struct run_reply, calls);
        break;
    case OP_KERNELS:
        ok = timing_kernels(request, &reply, err);
        *size = reply.count;
        break;
    case OP_LIBRARIES:
        ok = libraries_list(&reply, err);
        *size = reply.count;
        break;
    }
    return ok;
}

int main(void) {
    int type = 0;
    if (getsockopt(WORKER_SOCKET, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) != 0) {
        fputs("bench-worker runs kernels for bench-run, which starts it\n", stderr);
        return 2;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    fcntl(WORKER_SOCKET, F_SETFD, FD_CLOEXEC);
    pid_t self = getpid();
    struct request request;
    for (int fd = -1; receive(&request, &fd);) {
        struct error err;
        size_t size = 0;
        reply.magic = REPLY_MAGIC;
        reply.pid = self;
        reply.count = 0;
        reply.ok = serve(&request, fd, &size, &err);
        if (!reply.ok) reply.err = err;
        if (getpid() != self) break; /* a child that the kernel forked and let return */
        fflush(stdout);
        send(WORKER_SOCKET, &reply, offsetof(struct reply, text) + (reply.ok ? size : sizeof err), MSG_NOSIGNAL);
    }
    _exit(0);
}
