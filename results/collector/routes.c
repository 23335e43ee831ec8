#include "results/collector/routes.h"

#include "results/collector/access.h"
#include "results/collector/reads.h"
#include "results/collector/writes.h"
#include "results/runfile/read.h"
#include "results/store/records.h"

#include <stdlib.h>

enum audience { ANYONE, READERS, WRITERS };

struct route {
    const char *path;    /* with a final slash, all below it too */
    const char *methods; /* as in an Allow header */
    enum audience audience;
    size_t body_limit;
    void (*answer)(struct http_exchange *exchange);
};

/* The first that fits is taken. */
static const struct route routes[] = {
    {RUNS_PATH, "PUT", WRITERS, RUN_SIZE_LIMIT, put_run},
    {"/api/v1/triage", "POST", WRITERS, RECORD_SIZE_LIMIT, post_triage},
    {"/api/v1/health", "GET, HEAD", ANYONE, 0, get_health},
    {"/", "GET, HEAD", READERS, 0, get_site_file},
};

static const struct route *find_route(const char *path) {
    for (const struct route *route = routes; route < routes + ARRAY_LEN(routes); route++)
        if ((text_ends(route->path, "/") ? text_starts : text_equal)(path, route->path)) return route;
    return NULL;
}

size_t route_declared_length(const struct http_exchange *exchange) {
    const char *length = exchange_header(exchange, MHD_HTTP_HEADER_CONTENT_LENGTH);
    return length ? strtoull(length, NULL, 10) : 0;
}

/* Reserves memory for a body of `length` bytes in all. */
static bool make_room(struct http_exchange *exchange, size_t length) {
    const struct service *service = exchange->service;
    size_t limit = exchange->route->body_limit;
    if (limit > service->buffer_memory) limit = service->buffer_memory;
    if (length <= exchange->body_room) return true;
    if (length > limit)
        reply_refusal(exchange, HTTP_TOO_LARGE,
                      arena_printf(&exchange->arena, "the body is larger than the limit of %zu bytes", limit));
    else if (!quota_take(service->bodies, length - exchange->body_room, 0))
        reply_refusal(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "other uploads take all the memory for now");
    else
        exchange->body_room = length;
    return !exchange->reply.status;
}

static bool take_place(struct http_exchange *exchange) {
    bool crowding = false;
    if (exchange->writes)
        exchange->write_place = service_enter_write(exchange->service, exchange->token.id, &crowding);
    else
        exchange->reads = quota_take(exchange->service->reads, 1, 0);
    if (crowding)
        reply_refusal(exchange, MHD_HTTP_TOO_MANY_REQUESTS, "this token has too many requests in flight");
    else if (!exchange->write_place && !exchange->reads)
        reply_refusal(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "too many requests are in flight");
    return !exchange->reply.status;
}

static bool admit(struct http_exchange *exchange) {
    enum audience audience = exchange->route->audience;
    bool needs_token = audience == WRITERS || (audience == READERS && exchange->service->settings->is_private);
    return (!needs_token || access_check(exchange)) && make_room(exchange, route_declared_length(exchange)) &&
           (audience != WRITERS || take_place(exchange));
}

void route_admit(struct http_exchange *exchange) {
    const struct route *route = exchange->route = find_route(exchange->path);
    exchange->writes = route && route->audience == WRITERS;
    if (!route) {
        reply_refusal(exchange, MHD_HTTP_NOT_FOUND, "the path must start with a slash");
    } else if (!strings_contain(strings_split(&exchange->arena, route->methods, ", "), exchange->method)) {
        reply_refusal(exchange, MHD_HTTP_METHOD_NOT_ALLOWED,
                      arena_printf(&exchange->arena, "this path takes only %s", route->methods));
        reply_add_header(exchange, MHD_HTTP_HEADER_ALLOW, route->methods);
    } else if (exchange->service->stopping) {
        reply_refusal(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "the collector is stopping");
    } else if (!admit(exchange)) {
        exchange_drop_body(exchange);
    }
}

bool route_receive(struct http_exchange *exchange, const char *data, size_t size) {
    exchange->received += size;
    bool wanted = !exchange->reply.status && make_room(exchange, exchange->received);
    if (wanted)
        text_append(&exchange->body, data, size);
    else
        exchange_drop_body(exchange);
    return wanted;
}

void route_answer(struct http_exchange *exchange) {
    /* A read takes its place only now, or anyone could hold one by promising a body. */
    if (!exchange->reply.status && (exchange->route->audience != READERS || take_place(exchange)))
        exchange->route->answer(exchange);
    exchange_drop_body(exchange);
}
