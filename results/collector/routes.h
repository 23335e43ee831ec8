/* What the collector answers, apart from how HTTP carries it. */
#pragma once

#include "results/collector/collector.h"
#include "results/store.h"

struct reply {
    unsigned status; /* 0 until it is decided */
    const char *type;
    const char *body;
    size_t length;
    const char *header, *header_value; /* one more header, or NULL */
};

/* One request and its reply. */
struct exchange {
    struct arena arena;
    const struct collector_settings *settings;
    const char *method, *path;
    const char *authorization; /* the header, or NULL */
    struct text body;
    struct reply reply;
    const struct route *route;
    struct store *store;
    struct strings machines; /* those that the token may write as */
};

/* Looks at the request's head, and decides the reply if it can be refused without its body. */
void route_admit(struct exchange *exchange);
/* Decides the reply to a request that was admitted and has come whole. */
void route_answer(struct exchange *exchange);
void route_refuse_size(struct exchange *exchange);
