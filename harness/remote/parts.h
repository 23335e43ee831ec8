/* Inside dispatch. Each machine has a thread, and a history on a cluster one more for each job. */
#pragma once

#include "harness/jobs/history.h"
#include "harness/remote/cargo.h"
#include "harness/remote/dispatch.h"
#include "harness/remote/journal.h"

/* Only the last three members change once the threads run. */
struct dispatch {
    struct session *session;
    struct order order;
    struct cargo cargo;
    struct digest cargo_digest;
    struct history history;
    const char *home;        /* a name for this store, by which a machine knows whose runs it holds */
    json_t *begin, *request; /* what all machines are asked */
    struct strings builds;   /* the commits that `request` measures; "" is the working tree */
    struct journal journal;
    struct board board;
    pthread_mutex_t mutex; /* for what a machine's jobs share */
    _Atomic bool has_news; /* a run has come that is not yet uploaded */
};

/* One machine's part. */
struct assignment {
    struct dispatch *dispatch;
    const struct lab_machine *machine;
    struct arena arena;
    struct strings excluded; /* nodes whose hardware is not the machine's */
    const char *last_line;   /* that it printed */
    bool failed;             /* a case did, or got slower */
    bool is_done;
    struct error err; /* why not */
};

/* One agent at work: an SSH connection, or a Slurm job. */
struct stint {
    struct assignment *assignment;
    struct connection connection;
    struct board_row row;
    const char *work;  /* the agent's folder */
    struct text heard; /* its output, until a whole run can be printed */
    double start, step_start, longest_step;
};

/* plan.c: fills in the cargo and the requests. */
bool dispatch_plan(struct dispatch *dispatch, struct error *err);

/* stint.c */
/* Gets an agent on the right hardware, and takes the runs that earlier jobs left there. `number` tells a machine's
 * jobs apart. Call stint_close() whatever comes of it. */
bool stint_open(struct stint *stint, struct assignment *assignment, enum launch_purpose purpose, unsigned number,
                struct error *err);
/* Sends the cargo and opens the session. */
bool stint_begin(struct stint *stint, struct error *err);
/* As connection_call(), and prints what the agent has said. */
bool stint_call(struct stint *stint, json_t *request, json_t **answer, struct error *err);
/* Asked before each of several like steps: would it fit into the time limit? The first always does. */
bool stint_has_time(struct stint *stint);
bool stint_close(struct stint *stint, bool ok, struct error *err);
/* Builds those commits in a job that shares its node, if the machine wants that. */
bool stint_build_ahead(struct assignment *assignment, unsigned number, struct strings commits, struct error *err);
/* Prints lines of a machine's, under its name if there are several. */
void assignment_print(const struct assignment *assignment, FILE *stream, const char *lines);

/* arrival.c: takes the run that follows the message. */
bool arrival_take(struct stint *stint, const json_t *message, struct error *err);

/* single.c: an order that is one request. */
bool single_carry_out(struct assignment *assignment, struct error *err);
/* Writes the reports, or the last line of a bisection, for the machines together. */
bool single_conclude(struct dispatch *dispatch, struct assignment *assignments, struct error *err);

/* spread.c */
bool spread_history(struct assignment *assignment, struct error *err);
