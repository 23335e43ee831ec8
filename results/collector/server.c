/* The collector's HTTP, by libmicrohttpd. Each connection has a thread, and each request its own handle on the store,
 * so a writer that waits for the disk holds up no reader. */
#include "results/collector/collector.h"

#include "results/collector/listen.h"
#include "results/collector/routes.h"
#include "results/runfile/read.h"

#include <microhttpd.h>
#include <stdlib.h>

enum { IDLE_SECONDS = 30, MOST_CONNECTIONS = 256 };

struct collector {
    struct arena arena;
    const struct collector_settings *settings;
    const char *url;
    struct store *store; /* held open, or SQLite would fold its log into the database after every request */
    struct MHD_Daemon *daemon;
};

static const char *header(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, const struct reply *reply) {
    struct MHD_Response *response =
        checked(MHD_create_response_from_buffer(reply->length, (void *)reply->body, MHD_RESPMEM_MUST_COPY));
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, reply->type);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-cache");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    if (reply->header) MHD_add_response_header(response, reply->header, reply->header_value);
    enum MHD_Result result = MHD_queue_response(connection, reply->status, response);
    MHD_destroy_response(response);
    return result;
}

/* Replying before the body closes the connection, and a client that is still sending may then lose the reply.
 * So a refusal waits for the body, unless that is too large to wait for or the client is waiting for us. */
static enum MHD_Result receive_head(struct MHD_Connection *connection, struct exchange *exchange) {
    const char *length = header(connection, MHD_HTTP_HEADER_CONTENT_LENGTH);
    bool too_large = length && strtoull(length, NULL, 10) > RUN_SIZE_LIMIT;
    exchange->authorization = header(connection, MHD_HTTP_HEADER_AUTHORIZATION);
    route_admit(exchange);
    if (too_large && !exchange->reply.status) route_refuse_size(exchange);
    bool at_once = exchange->reply.status && (too_large || header(connection, MHD_HTTP_HEADER_EXPECT));
    return at_once ? send_reply(connection, &exchange->reply) : MHD_YES;
}

/* Only the holder of a token can make us keep a body. */
static void receive_body(struct exchange *exchange, const char *data, size_t size) {
    if (exchange->reply.status || !exchange->machines.count) return;
    if (exchange->body.length + size <= RUN_SIZE_LIMIT) {
        text_append(&exchange->body, data, size);
    } else {
        text_free(&exchange->body);
        route_refuse_size(exchange);
    }
}

/* Called once for the head, once for each piece of the body, and once at the end. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *data, size_t *size,
                                  void **state) {
    (void)version;
    const struct collector *collector = context;
    struct exchange *exchange = *state;
    if (!exchange) {
        exchange = *state = checked(malloc(sizeof *exchange));
        *exchange = (struct exchange){.settings = collector->settings, .method = method, .path = path};
        return receive_head(connection, exchange);
    }
    if (*size) {
        receive_body(exchange, data, *size);
        *size = 0;
        return MHD_YES;
    }
    if (!exchange->reply.status) route_answer(exchange);
    return send_reply(connection, &exchange->reply);
}

static void on_end(void *context, struct MHD_Connection *connection, void **state,
                   enum MHD_RequestTerminationCode reason) {
    (void)context, (void)connection, (void)reason;
    struct exchange *exchange = *state;
    if (!exchange) return;
    store_close(exchange->store);
    text_free(&exchange->body);
    arena_free(&exchange->arena);
    free(exchange);
    *state = NULL;
}

/* No path of ours needs escapes, and decoding "%00" would cut a path short. */
static size_t keep_escapes(void *context, struct MHD_Connection *connection, char *text) {
    (void)context, (void)connection;
    return strlen(text);
}

static bool start_daemon(struct collector *collector, struct error *err) {
    int fd = -1;
    if (!listen_on(&collector->arena, &fd, &collector->url, collector->settings->address, err)) return false;
    collector->daemon = MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0,
                                         NULL, NULL, on_request, collector, MHD_OPTION_LISTEN_SOCKET, fd,
                                         MHD_OPTION_NOTIFY_COMPLETED, on_end, NULL, MHD_OPTION_UNESCAPE_CALLBACK,
                                         keep_escapes, NULL, MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
                                         MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS, MHD_OPTION_END);
    return collector->daemon || fail_errno(err, "cannot start the HTTP server");
}

bool collector_start(struct collector **out, const struct collector_settings *settings, struct error *err) {
    *out = checked(calloc(1, sizeof **out));
    (*out)->settings = settings;
    json_object_seed(0); /* jansson would otherwise seed itself on first use, in whichever thread that is */
    if (store_open(&(*out)->store, settings->data_folder, err) && start_daemon(*out, err)) return true;
    collector_stop(*out);
    *out = NULL;
    return false;
}

const char *collector_url(const struct collector *collector) {
    return collector->url;
}

void collector_stop(struct collector *collector) {
    if (!collector) return;
    if (collector->daemon) MHD_stop_daemon(collector->daemon);
    store_close(collector->store);
    arena_free(&collector->arena);
    free(collector);
}
