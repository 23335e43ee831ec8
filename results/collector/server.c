/* The collector's HTTP, by libmicrohttpd. Each connection has a thread. */
#include "results/collector/exchange.h"
#include "results/runfile/read.h"

#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    /* How much of a refused body is read and dropped, so that its sender gets to hear why. */
    MOST_DRAINED = RUN_SIZE_LIMIT + (8 << 20),
    STACK_SIZE = 1 << 20,
    OWN_MAPPING_SIZE = 1 << 20,
};

static const char *const FIXED_HEADERS[][2] = {
    {"Content-Security-Policy",
     "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    /* The data files are scripts, which any site could otherwise load with its visitor's credentials. */
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "no-referrer"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cache-Control", "private, no-cache"},
};

struct collector {
    struct service service;
    struct watch *watch;
    struct MHD_Daemon *daemon;
};

static struct watched *watched_of(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static enum MHD_Result send_reply(struct http_exchange *exchange) {
    const struct response *reply = &exchange->reply;
    struct MHD_Response *response =
        checked(MHD_create_response_from_buffer(reply->length, (void *)reply->body, MHD_RESPMEM_PERSISTENT));
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, reply->type);
    for (size_t i = 0; i < ARRAY_LEN(FIXED_HEADERS); i++)
        MHD_add_response_header(response, FIXED_HEADERS[i][0], FIXED_HEADERS[i][1]);
    for (size_t i = 0; i < reply->headers.count; i += 2)
        MHD_add_response_header(response, reply->headers.items[i], reply->headers.items[i + 1]);
    if (exchange->service->stopping) MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
    watch_enter(watched_of(exchange->connection), PHASE_MOVING, reply->length);
    enum MHD_Result result = MHD_queue_response(exchange->connection, reply->status, response);
    MHD_destroy_response(response);
    return result;
}

/* Replying before the body closes the connection, and a client that is still sending may then lose the reply.
 * So a refusal waits for the body, unless that is too large to wait for or the client is waiting for us. */
static enum MHD_Result receive_head(struct http_exchange *exchange) {
    route_admit(exchange);
    if (!exchange->reply.status) {
        if (exchange->writes) watch_enter(watched_of(exchange->connection), PHASE_MOVING, 0);
        return MHD_YES;
    }
    bool at_once = exchange->reply.status == HTTP_TOO_LARGE || exchange->declared_length > RUN_SIZE_LIMIT ||
                   exchange_header(exchange, MHD_HTTP_HEADER_EXPECT);
    return at_once ? send_reply(exchange) : MHD_YES;
}

/* libmicrohttpd cannot reply in the middle of a body, so one that goes on and on is cut off. */
static enum MHD_Result receive_piece(struct http_exchange *exchange, const char *data, size_t *size) {
    if (route_receive(exchange, data, *size)) watch_received(watched_of(exchange->connection), *size);
    *size = 0;
    return exchange->received > MOST_DRAINED ? MHD_NO : MHD_YES;
}

/* Called once for the head, once for each piece of the body, and once at the end. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *data, size_t *size,
                                  void **state) {
    (void)version;
    struct collector *collector = context;
    struct http_exchange *exchange = *state;
    if (!exchange) {
        exchange = *state = checked(malloc(sizeof *exchange));
        *exchange = (struct http_exchange){
            .service = &collector->service, .connection = connection, .method = method, .path = path};
        return receive_head(exchange);
    }
    if (*size) return receive_piece(exchange, data, size);
    watch_enter(watched_of(connection), PHASE_WORKING, 0);
    route_answer(exchange);
    return send_reply(exchange);
}

static void on_end(void *context, struct MHD_Connection *connection, void **state,
                   enum MHD_RequestTerminationCode reason) {
    (void)context, (void)reason;
    watch_enter(watched_of(connection), PHASE_WAITING, 0);
    if (*state) exchange_end(*state);
    free(*state);
    *state = NULL;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **watched,
                          enum MHD_ConnectionNotificationCode event) {
    const struct collector *collector = context;
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *watched = watch_add(collector->watch,
                             MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    else
        watch_remove(*watched);
}

/* No path of ours needs escapes, and decoding "%00" would cut a path short. */
static size_t keep_escapes(void *context, struct MHD_Connection *connection, char *text) {
    (void)context, (void)connection;
    return strlen(text);
}

static void stop_daemon(void *object) {
    struct collector *collector = object;
    double deadline = clock_now() + collector->service.settings->timeout;
    collector->service.stopping = true;
    /* The socket may not be closed before the daemon has stopped, but it can refuse connections. */
    int fd = MHD_quiesce_daemon(collector->daemon);
    shutdown(fd, SHUT_RDWR);
    while (watch_is_busy(collector->watch) && clock_now() < deadline) clock_sleep(0.01);
    MHD_stop_daemon(collector->daemon);
    close(fd);
}

static bool start_daemon(struct collector *collector, int fd, struct error *err) {
    const struct collector_settings *settings = collector->service.settings;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, fd, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS, NULL},
        {MHD_OPTION_THREAD_STACK_SIZE, STACK_SIZE, NULL},
        /* For plain HTTP the list ends here. */
        {settings->key ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, (void *)settings->key},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)settings->certificate},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC;
    collector->daemon = MHD_start_daemon(flags | (settings->key ? MHD_USE_TLS : 0), 0, NULL, NULL, on_request,
                                         collector, MHD_OPTION_ARRAY, options, MHD_OPTION_NOTIFY_COMPLETED, on_end,
                                         NULL, MHD_OPTION_NOTIFY_CONNECTION, on_connection, collector,
                                         MHD_OPTION_UNESCAPE_CALLBACK, keep_escapes, NULL, MHD_OPTION_END);
    if (collector->daemon) return true;
    if (!settings->key) return fail_errno(err, "cannot start the HTTP server");
    error_set(err, ERR_INPUT, "cannot use the certificate and the key");
    return fail_hint(err, "both must be PEM files, and the key must be the certificate's and have no passphrase");
}

bool collector_start(struct arena *arena, const char **url, const struct collector_settings *settings,
                     struct error *err) {
    struct collector *collector = arena_alloc(arena, 1, sizeof *collector);
    const char *bound = NULL;
    int fd = -1;
    json_object_seed(0); /* jansson would otherwise seed itself on first use, in whichever thread that is */
    /* So that a large body goes back to the system when freed, and hundreds of threads do not each keep a heap. */
    mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_SIZE);
    mallopt(M_ARENA_MAX, 4);
    if (!service_open(arena, &collector->service, settings, err) ||
        !watch_start(arena, &collector->watch, settings->timeout, err) ||
        !listen_on(arena, &fd, &bound, settings->address, err) || !start_daemon(collector, fd, err))
        return false;
    arena_own(arena, collector, stop_daemon);
    *url = arena_printf(arena, "%s://%s", settings->key ? "https" : "http", bound);
    return true;
}
