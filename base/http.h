/* An HTTP client, over libcurl. It follows no redirect, so a token goes only where the user said. */
#pragma once

#include "base/text.h"

struct http_request {
    const char *method;
    const char *url;
    const char *token; /* sent as a bearer token; may be NULL */
    const char *json;
    size_t length;
};

struct http_reply {
    long status;
    const char *body; /* its first 64 KiB or so */
    size_t length;
    const char *location; /* where a redirect points, else NULL */
};

/* An http or https URL; ERR_INPUT if not. */
bool http_check_url(const char *url, struct error *err);
/* One that a path can be appended to: it has no query, fragment or password. ERR_INPUT if not. */
bool http_check_base_url(const char *url, struct error *err);

/* Succeeds if the server answered, with whatever status. No answer is ERR_SYSTEM, Ctrl-C is ERR_INTERRUPTED, and a
 * token that cannot stand in a header is ERR_INPUT. */
bool http_send(struct arena *arena, struct http_reply *reply, const struct http_request *request, struct error *err);
