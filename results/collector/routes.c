#include "results/collector/exchange.h"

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

/* Reserves memory for a body of `length` bytes in all. */
static bool make_room(struct http_exchange *exchange, size_t length) {
    const struct service *service = exchange->service;
    size_t limit = exchange->route->body_limit;
    if (limit > service->buffer_memory) limit = service->buffer_memory;
    if (length <= exchange->body_room) return true;
    if (length > limit)
        return refuse(exchange, HTTP_TOO_LARGE, "the body is larger than the limit of %zu bytes", limit);
    if (!quota_take(service->bodies, length - exchange->body_room, 0))
        return refuse(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "other uploads take all the memory for now");
    exchange->body_room = length;
    return true;
}

static bool take_slot(struct http_exchange *exchange) {
    bool over_limit = false;
    if (exchange->writes)
        exchange->write_slot = service_enter_write(exchange->service, exchange->token.id, &over_limit);
    else
        exchange->reads = quota_take(exchange->service->reads, 1, 0);
    if (over_limit) return refuse(exchange, MHD_HTTP_TOO_MANY_REQUESTS, "this token has too many requests in flight");
    return exchange->write_slot || exchange->reads ||
           refuse(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "too many requests are in flight");
}

static bool admit(struct http_exchange *exchange) {
    enum audience audience = exchange->route->audience;
    bool needs_token = audience == WRITERS || (audience == READERS && exchange->service->settings->is_private);
    return (!needs_token || access_check(exchange)) && make_room(exchange, exchange->declared_length) &&
           (audience != WRITERS || take_slot(exchange));
}

void route_admit(struct http_exchange *exchange) {
    const struct route *route = exchange->route = find_route(exchange->path);
    const char *length = exchange_header(exchange, MHD_HTTP_HEADER_CONTENT_LENGTH);
    exchange->declared_length = length ? strtoull(length, NULL, 10) : 0;
    exchange->writes = route && route->audience == WRITERS;
    if (!route) {
        refuse(exchange, MHD_HTTP_NOT_FOUND, "the path must start with a slash");
    } else if (!strings_contain(strings_split(&exchange->arena, route->methods, ", "), exchange->method)) {
        refuse(exchange, MHD_HTTP_METHOD_NOT_ALLOWED, "this path takes only %s", route->methods);
        reply_add_header(exchange, MHD_HTTP_HEADER_ALLOW, route->methods);
    } else if (exchange->service->stopping) {
        refuse(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "the collector is stopping");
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
    /* A read takes its slot only now, or anyone could hold one by promising a body. */
    if (!exchange->reply.status && (exchange->route->audience != READERS || take_slot(exchange)))
        exchange->route->answer(exchange);
    exchange_drop_body(exchange);
}
