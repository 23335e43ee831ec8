/* An HTTP client, over libcurl. It follows no redirect, so a token goes only where the user said. Like curl, it heeds
 * http_proxy, https_proxy, all_proxy and no_proxy, and trusts the authorities in CURL_CA_BUNDLE or SSL_CERT_FILE. */
#pragma once

#include "base/text.h"

/* Keeps a connection open from one request to the next, until the arena is freed. */
struct http_session;
struct http_session *http_session_open(struct arena *arena);

struct http_request {
    const char *method;
    const char *url;
    const char *token; /* sent as a bearer token; may be NULL */
    const char *json;
    size_t length;
    double patience;              /* the seconds for which nothing may move; 0 stands for 60 */
    struct http_session *session; /* may be NULL */
};

struct http_reply {
    long status;
    const char *body; /* its first 64 KiB or so */
    size_t length;
    const char *location; /* where a redirect points, else NULL */
    double retry_after;   /* the seconds that the server asks us to stay away, else 0 */
    bool reached;         /* the request was at least begun; set after a failure too */
};

/* An http or https URL; ERR_INPUT if not. */
bool http_check_url(const char *url, struct error *err);
/* One that a path can be appended to: it has no query, fragment or password. ERR_INPUT if not. */
bool http_check_base_url(const char *url, struct error *err);

/* Succeeds if the server answered, with whatever status. No answer is ERR_SYSTEM, and Ctrl-C is ERR_INTERRUPTED.
 * What trying again cannot mend is ERR_INPUT: a certificate that is not trusted, a proxy's refusal, or a token that
 * cannot stand in a header. */
bool http_send(struct arena *arena, struct http_reply *reply, const struct http_request *request, struct error *err);
