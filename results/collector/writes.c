#include "results/collector/writes.h"

#include "base/clock.h"
#include "results/changes/triage.h"
#include "results/collector/access.h"
#include "results/collector/shape.h"
#include "results/runfile/read.h"
#include "results/store/upkeep.h"

#include <malloc.h>

enum { MOST_DEPTH = 64, WORTH_TRIMMING = 8 << 20 };

/* One write, while it has the writer. A step of it fails only if the store does. */
struct write_request {
    struct http_exchange *exchange;
    struct store *store;
    const char *text;
    size_t length;
    struct arena arena;
    struct error err;
};

static bool refuse(struct write_request *request, unsigned status, const char *reason) {
    reply_refusal(request->exchange, status, reason);
    return true;
}

static bool add_run(struct write_request *request) {
    struct http_exchange *exchange = request->exchange;
    struct arena *arena = &request->arena;
    struct strings machines = exchange->token.machines;
    enum store_outcome outcome = STORE_CONFLICT;
    struct run run;
    if (!run_parse(arena, &run, request->text, request->length, &request->err))
        return refuse(request, MHD_HTTP_BAD_REQUEST, request->err.cause);
    if (!strings_contain(machines, run.machine))
        return refuse(request, MHD_HTTP_FORBIDDEN,
                      arena_printf(arena, "the run is from the machine \"%s\", but the token is for \"%s\"",
                                   run.machine, strings_join(arena, machines, "\", \"")));
    if (!text_equal(run.id, exchange->path + strlen(RUNS_PATH)))
        return refuse(request, MHD_HTTP_BAD_REQUEST,
                      arena_printf(arena, "id is \"%s\", but the URL names another", run.id));
    if (!store_add_parsed_run(request->store, &outcome, &run, request->text, &request->err)) return false;
    if (outcome == STORE_CONFLICT)
        return refuse(request, MHD_HTTP_CONFLICT, "a run with this id and other content is already stored");
    const char *stored = outcome == STORE_ADDED ? "added" : "repeat";
    reply_json(exchange, outcome == STORE_ADDED ? MHD_HTTP_CREATED : MHD_HTTP_OK,
               json_pack("{s:s, s:s}", "id", run.id, "stored", stored));
    exchange_log(exchange, stored);
    return true;
}

static bool add_triage(struct write_request *request) {
    struct http_exchange *exchange = request->exchange;
    struct triage_result result = {0};
    json_t *body = NULL;
    if (!json_parse(&request->arena, &body, request->text, request->length, "request", &request->err) ||
        !triage_apply(request->store, &request->arena, &result, body, &exchange->token.machines, &request->err))
        return request->err.kind == ERR_INPUT &&
               refuse(request, result.forbidden ? MHD_HTTP_FORBIDDEN : MHD_HTTP_BAD_REQUEST, request->err.cause);
    reply_json(exchange, MHD_HTTP_CREATED, json_pack("{s:o}", "records", triage_result_json(&result)));
    exchange_log(exchange, json_get_text(body, "type"));
    return true;
}

static bool check_shape(struct http_exchange *exchange, struct shape shape) {
    size_t limit = exchange->service->parse_memory;
    if (shape.depth > MOST_DEPTH)
        reply_refusal(exchange, MHD_HTTP_BAD_REQUEST,
                      arena_printf(&exchange->arena, "the body is nested past the limit of depth, %d", MOST_DEPTH));
    else if (shape.memory > limit)
        reply_refusal(exchange, HTTP_TOO_LARGE,
                      arena_printf(&exchange->arena,
                                   "the body would take %zu MB to parse, and the collector's --memory allows %zu MB",
                                   shape.memory / 1000000 + 1, limit / 1000000));
    return !exchange->reply.status;
}

static void apply_write(struct write_request *request, bool (*apply)(struct write_request *)) {
    struct http_exchange *exchange = request->exchange;
    /* The token may have been revoked while the body came or waited. */
    if (!access_check(exchange)) return;
    if (!store_check(request->store, &request->err) || !apply(request)) {
        reply_failure(exchange, request->store, &request->err);
        exchange->service->failed_at = clock_now();
    } else if (exchange->reply.status == MHD_HTTP_CREATED) {
        exchange->service->failed_at = 0;
    }
}

/* SQLite has one writer in any case. Parsing in its turn too keeps one tree in memory, and a core free for readers. */
static void handle_write(struct http_exchange *exchange, bool (*apply)(struct write_request *)) {
    struct write_request request = {exchange, .text = exchange->body.data ? exchange->body.data : "",
                                    exchange->body.length};
    struct shape shape = body_measure(request.text, request.length);
    if (!check_shape(exchange, shape)) return;
    request.store = exchange_borrow(exchange, exchange->service->writer);
    if (!request.store) return;
    apply_write(&request, apply);
    arena_free(&request.arena);
    /* Or each thread's heap would keep the size of the largest body that it has seen. */
    if (shape.memory > WORTH_TRIMMING) malloc_trim(0);
    pool_return(exchange->service->writer, request.store);
}

void put_run(struct http_exchange *exchange) {
    handle_write(exchange, add_run);
}

void post_triage(struct http_exchange *exchange) {
    handle_write(exchange, add_triage);
}
