/* Inside harness/remote: one agent at work, over an SSH connection or in a Slurm job. Each machine has a thread, and
 * one more for each agent if it has several at once. */
#pragma once

#include "harness/jobs/transport.h"
#include "harness/remote/transfer.h"
#include "harness/remote/unfinished.h"
#include "targets/registry.h"

#include <pthread.h>

/* Does not change once the threads run. */
struct dispatch {
    struct session *session;
    struct lab_machines machines;
    struct transfer transfer;
    const char *home; /* a name for this store, by which a machine knows whose runs it holds */
    struct unfinished unfinished;
};

struct remote_machine {
    struct transport transport;
    const struct dispatch *dispatch;
    const struct lab_machine *machine;
    struct arena arena;
    bool remembers_runs;     /* for a later try of the command */
    pthread_mutex_t mutex;   /* for the next two */
    struct strings excluded; /* nodes whose hardware is not the machine's */
    struct arena excluded_arena;
    _Atomic bool has_late_slowdown; /* see struct late_report */
    struct outcome *outcome;
    bool is_done;
    struct error err; /* why not */
};

struct remote_job {
    struct remote_machine *owner;
    struct arena arena;
    struct event_sink *events;
    struct connection connection;
    const char *work; /* the agent's folder */
    bool is_sent;     /* the transfer */
    bool has_run;     /* one of its own has come */
    double start, step_start, longest_step;
};

/* Gets an agent on the right hardware, and takes the runs that earlier agents left there. `number` tells a machine's
 * agents apart. Call remote_job_close() whatever comes of it. */
bool remote_job_open(struct remote_job *remote, struct remote_machine *owner, enum launch_purpose purpose,
                     unsigned number, struct error *err);
/* Has the agent run a job, and passes its events on. The outcome has no run, and lasts until remote_job_close(). */
bool remote_job_run(struct remote_job *remote, struct outcome *outcome, struct job job, struct error *err);
/* Asked before each of several like jobs: would it fit into the time limit? The first always does. */
bool remote_job_has_time(struct remote_job *remote);
/* Leaves nothing running, and passes on `ok`. */
bool remote_job_close(struct remote_job *remote, bool ok, struct error *err);

/* remote_transport.c. `key` is as in struct transport. */
struct transport transport_remote(struct remote_machine *owner, const char *key);
