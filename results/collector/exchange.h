/* One request and its reply, and the files that decide the reply. */
#pragma once

#include "base/json.h"
#include "results/collector/parts.h"
#include "results/store/tokens.h"

#include <microhttpd.h>

/* libmicrohttpd renamed this status in 0.9.74, and later versions warn of the old name. */
enum { HTTP_TOO_LARGE = 413 };

struct response {
    unsigned status; /* 0 until it is decided */
    const char *type;
    const char *body; /* lasts as long as the exchange */
    size_t length;
    struct strings headers; /* more of them: a name, then its value */
};

struct http_exchange {
    struct arena arena;
    struct service *service;
    struct MHD_Connection *connection;
    const char *method, *path;
    const struct route *route;
    bool writes;
    struct token token;
    struct text body;
    size_t declared_length; /* what Content-Length says; 0 without it */
    size_t received;        /* bytes, whether they were kept or not */
    struct response reply;
    /* What it holds of the service's quotas. */
    const char **write_slot;
    size_t reads, body_room, reply_room;
};

/* A header of the request, or NULL. */
const char *exchange_header(const struct http_exchange *exchange, const char *name);
void exchange_drop_body(struct http_exchange *exchange);
/* Frees its memory, and gives back its share of each quota. */
void exchange_end(struct http_exchange *exchange);
/* A line in the log, with the reply's status. */
void exchange_log(struct http_exchange *exchange, const char *what);

/* These decide the reply. The first takes the reference. A 429 or a 503 gets Retry-After. */
void reply_json(struct http_exchange *exchange, unsigned status, json_t *value);
/* Returns false, for `return refuse(...)`. */
bool refuse(struct http_exchange *exchange, unsigned status, const char *format, ...) PRINTF_LIKE(3);
/* For a call on the store that failed. */
void reply_failure(struct http_exchange *exchange, struct store *store, const struct error *err);
/* Adds to a reply that is decided. The value must last. */
void reply_add_header(struct http_exchange *exchange, const char *name, const char *value);

/* A handle from the pool. If none comes free in time, it decides the reply and returns NULL. */
struct store *exchange_borrow(struct http_exchange *exchange, struct pool *pool);

/* access.c: checks a request's token. */

/* Looks the request's token up, anew at each call. If it may not make this request, decides the reply and fails. */
bool access_check(struct http_exchange *exchange);

/* reads.c: the routes that read. Each decides the reply. */

void get_health(struct http_exchange *exchange);
void get_site_file(struct http_exchange *exchange);

/* writes.c: the routes that write. Each decides the reply to a request that has come whole. */

#define RUNS_PATH "/api/v1/runs/"

void put_run(struct http_exchange *exchange);
void post_triage(struct http_exchange *exchange);

/* routes.c: matches a request to its route, and enforces the route's limits. The server makes these calls in order. */

/* Looks at the request's head, and decides the reply if it can be refused without its body. */
void route_admit(struct http_exchange *exchange);
/* Takes a piece of the body, and may decide the reply. True if the piece was wanted. */
bool route_receive(struct http_exchange *exchange, const char *data, size_t size);
/* Decides the reply to a request that has come whole, unless it is decided. */
void route_answer(struct http_exchange *exchange);
