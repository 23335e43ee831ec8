/* One try at handing one spooled run to a collector. */
#pragma once

#include "base/http.h"

struct courier {
    const char *spool;
    const char *url;   /* without a final slash */
    const char *token; /* may be NULL */
    double patience;   /* as in struct http_request */
    struct http_session *session;
};

enum delivery_outcome {
    DELIVERED,
    VANISHED, /* another flush sent it meanwhile */
    REFUSED,  /* for a reason of its own, which will not pass */
    DEFERRED, /* this one must wait, but others may go: the collector failed on it, or another flush has it */
    DELAYED,  /* all must wait: the collector is away or busy */
    BLOCKED,  /* no run can go until the user acts */
};

struct delivery {
    enum delivery_outcome outcome;
    double retry_after;
    bool reached;         /* something was listening, so the run itself may be what fails */
    struct error problem; /* unless it was delivered or has vanished */
};

/* Sends SPOOL/ID.json, and removes it once the collector has acknowledged it. */
void deliver(struct delivery *delivery, const struct courier *courier, const char *id);
