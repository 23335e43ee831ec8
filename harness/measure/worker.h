/* bench-run's end of one bench-worker process. */
#pragma once

#include "base/process.h"
#include "harness/build/build.h"
#include "harness/worker/protocol.h"

struct worker {
    struct process process;
    struct strings tool; /* a command to run the worker under, with its output shown */
    pid_t pid;           /* of the worker itself */
    bool paused;
    int socket;
    const char *doing;      /* for messages: "loading" or "running" */
    struct request request; /* the last one */
    struct reply reply;
};

/* The path of a file that is installed beside this program. */
const char *worker_sibling(struct arena *arena, const char *name);

bool worker_start(struct worker *worker, const struct program *program, unsigned threads, struct error *err);
/* Sends the job with its pages, or with -1 only to try its counters. Without a job, sends the twin of the pages.
 * Otherwise as worker_ask(). */
bool worker_open(struct worker *worker, const struct worker_job *job, int pages_fd, double timeout, struct error *err);
/* Leaves the answer in worker->reply. If the worker dies or takes longer than `timeout`, it is stopped, and the error
 * is ERR_CRASHED or ERR_TIMEOUT with what it printed. */
bool worker_ask(struct worker *worker, struct request request, double timeout, struct error *err);
/* The same for a request that comes with a file. */
bool worker_ask_with_file(struct worker *worker, struct request request, int fd, double timeout, struct error *err);
/* The two halves of worker_ask(), for two workers that run at once. */
void worker_send(struct worker *worker, struct request request);
bool worker_await(struct worker *worker, double timeout, struct error *err);
/* Stops a worker that has several threads, since they may spin while they wait, and returns once they have stopped.
 * Both do nothing where there is nothing to do. */
void worker_pause(struct worker *worker);
void worker_resume(struct worker *worker);
/* Lets the worker exit and its tool finish, and gives the tool's wait status. */
int worker_finish(struct worker *worker);
/* Kills the worker and all that it started, and gives its wait status. Does nothing if none runs. */
int worker_stop(struct worker *worker);
/* Starts a worker only to try an event. *absent is NULL if it could count that here, or else the reason. */
bool worker_probe_counter(struct arena *arena, const char **absent, const char *event, struct error *err);
/* The same in that program's environment. */
bool worker_probe_counter_of(struct arena *arena, const char **absent, const struct program *program, const char *event,
                             struct error *err);
