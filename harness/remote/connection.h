/* Home's end of the conversation with one agent: see agent/agent.h. */
#pragma once

#include "harness/jobs/event.h"
#include "targets/launcher.h"
#include "targets/link.h"

/* Starts with the first four members set, and must stay in place. */
struct connection {
    struct launch launch;      /* without its name */
    struct event_sink *events; /* for its progress */
    /* Takes the messages that come before an answer. May be NULL. */
    bool (*hear)(void *context, const json_t *message, struct error *err);
    void *context;

    struct arena arena;
    struct process process;
    struct link *link;
    json_t *hello;
    bool is_in_step;  /* the agent waits for a request */
    double stop_time; /* when it was asked to stop; 0 if not */
};

/* Starts the agent and waits for it, however long a queue takes. Call connection_close() whatever comes of it. */
bool connection_open(struct connection *connection, struct error *err);
/* Takes the caller's reference to the request. The answer lasts as long as the connection; `answer` may be NULL. */
bool connection_call(struct connection *connection, json_t *request, json_t **answer, struct error *err);
/* The two halves of that, for a request that files follow. */
bool connection_ask(struct connection *connection, json_t *request, struct error *err);
bool connection_await(struct connection *connection, json_t **answer, struct error *err);
bool connection_send_file(struct connection *connection, const char *path, struct error *err);
/* Leaves nothing running. Passes on `ok`; if that is false, adds to the error what the launcher can tell. */
bool connection_close(struct connection *connection, bool ok, struct error *err);
