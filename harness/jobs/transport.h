/* How jobs reach one machine. This machine has a transport like any other; harness/remote/ has that of the others. */
#pragma once

#include "harness/jobs/session.h"

/* Jobs that one node runs in order. */
struct job_queue {
    unsigned number;        /* tells apart the queues that a machine works on at once */
    size_t count;           /* of jobs */
    struct strings commits; /* that they will build */
    /* `is_first`: the node has run none of the earlier ones. The job may point into the arena. */
    bool (*make)(struct job_queue *queue, struct arena *arena, struct job *job, size_t index, bool is_first,
                 struct error *err);
    /* Gets each job's outcome, that of a failed one too. */
    bool (*take)(struct job_queue *queue, size_t index, const struct outcome *outcome, struct error *err);
};

struct transport {
    struct session *session; /* here, with the whole job */
    struct event_sink *events;
    const char *machine;
    unsigned most_queues; /* at once */
    bool has_nodes;       /* a queue may get a node that has never seen the commits before it */
    /* Where reaching the machine is dear: a text that changes with the machine's file and with the suites' files, under
     * which its answers may be remembered. Else NULL. */
    const char *key;
    /* The outcome lives in the arena. */
    bool (*run)(struct transport *transport, struct arena *arena, struct outcome *outcome, struct error *err);
    /* Stops at the first failure. Is called from several threads if `most_queues` allows. */
    bool (*run_queue)(struct transport *transport, struct job_queue *queue, struct error *err);
};

struct transport transport_local(struct session *session);
/* Has the machine do the session's job, which job_resolve() has seen. */
bool transport_carry_out(struct transport *transport, struct arena *arena, struct outcome *outcome, struct error *err);
/* The name under which the store has the machine's runs. */
const char *transport_timeline(struct arena *arena, const struct transport *transport);
/* Runs any job but a history, here and now. The outcome lives in the arena. */
bool job_run(struct arena *arena, struct outcome *outcome, struct session *session, struct job job, struct error *err);
/* Whether the outcomes of one job on `count` machines, taken together, make the exit status 1. */
bool outcomes_fail(const struct session *session, const struct outcome *outcomes, size_t count);
