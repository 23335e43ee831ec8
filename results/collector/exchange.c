#include "results/collector/exchange.h"

#include <stdarg.h>
#include <stdlib.h>

static const char RETRY_SECONDS[] = "2";

const char *exchange_header(const struct http_exchange *exchange, const char *name) {
    return MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
}

void exchange_drop_body(struct http_exchange *exchange) {
    text_free(&exchange->body);
    quota_give(exchange->service->bodies, exchange->body_room);
    if (exchange->write_slot) service_leave_write(exchange->service, exchange->write_slot);
    exchange->body_room = 0;
    exchange->write_slot = NULL;
}

void exchange_end(struct http_exchange *exchange) {
    exchange_drop_body(exchange);
    arena_free(&exchange->arena);
    quota_give(exchange->service->replies, exchange->reply_room);
    quota_give(exchange->service->reads, exchange->reads);
}

void exchange_log(struct http_exchange *exchange, const char *what) {
    struct arena *arena = &exchange->arena;
    const char *by = exchange->token.id ? arena_printf(arena, " (token %s)", exchange->token.id) : "";
    const char *line = arena_printf(arena, "%.20s %.200s %u %.1000s%s", exchange->method, exchange->path,
                                    exchange->reply.status, what, by);
    fprintf(exchange->service->settings->log, "%s\n", text_clean(arena, text_replace(arena, line, "\n", " ")));
}

void reply_json(struct http_exchange *exchange, unsigned status, json_t *value) {
    const char *body = json_format(&exchange->arena, json_own(&exchange->arena, value));
    exchange->reply = (struct response){status, "application/json", body, .length = strlen(body)};
}

static void reply_error(struct http_exchange *exchange, unsigned status, const char *reason) {
    reply_json(exchange, status, json_pack("{s:o}", "error", json_text(reason)));
    if (status == MHD_HTTP_SERVICE_UNAVAILABLE || status == MHD_HTTP_TOO_MANY_REQUESTS)
        reply_add_header(exchange, MHD_HTTP_HEADER_RETRY_AFTER, RETRY_SECONDS);
}

bool refuse(struct http_exchange *exchange, unsigned status, const char *format, ...) {
    char *reason = NULL;
    va_list args;
    va_start(args, format);
    if (vasprintf(&reason, format, args) < 0) reason = NULL;
    va_end(args);
    reply_error(exchange, status, arena_own(&exchange->arena, reason, free));
    if (exchange->writes) exchange_log(exchange, reason);
    return false;
}

/* The cause may name the collector's files, so only its log gets it. */
void reply_failure(struct http_exchange *exchange, struct store *store, const struct error *err) {
    const char *transient = store_take_transient_failure(store);
    if (transient)
        reply_error(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, transient);
    else
        reply_error(exchange, MHD_HTTP_INTERNAL_SERVER_ERROR, "the collector's store failed; its log has the cause");
    exchange_log(exchange, err->cause);
}

void reply_add_header(struct http_exchange *exchange, const char *name, const char *value) {
    strings_push(&exchange->arena, &exchange->reply.headers, name);
    strings_push(&exchange->arena, &exchange->reply.headers, value);
}

struct store *exchange_borrow(struct http_exchange *exchange, struct pool *pool) {
    struct store *store = pool_borrow(pool, QUEUE_SECONDS);
    if (!store) refuse(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "the collector is busy");
    return store;
}
