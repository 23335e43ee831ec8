#include "results/collector/routes.h"

#include "results/changes/triage.h"
#include "results/runfile/read.h"
#include "results/site/site.h"
#include "results/tokens.h"

#include <microhttpd.h>

static const char RUNS_PATH[] = "/api/v1/runs/", TRIAGE_PATH[] = "/api/v1/triage";

struct route {
    const char *prefix;
    const char *methods; /* as in an Allow header */
    bool needs_token;
    void (*answer)(struct exchange *exchange);
};

static void reply_json(struct exchange *exchange, unsigned status, json_t *value) {
    const char *body = json_format(&exchange->arena, json_own(&exchange->arena, value));
    exchange->reply = (struct reply){status, "application/json", body, .length = strlen(body)};
}

static void log_line(struct exchange *exchange, unsigned status, const char *what) {
    const char *line =
        arena_printf(&exchange->arena, "%s %.200s %u %s", exchange->method, exchange->path, status, what);
    line = strings_join(&exchange->arena, strings_split(&exchange->arena, line, "\n"), " ");
    fprintf(exchange->settings->log, "%s\n", text_clean(&exchange->arena, line));
}

static void refuse(struct exchange *exchange, unsigned status, const char *reason) {
    if (exchange->route && exchange->route->needs_token) log_line(exchange, status, reason);
    reply_json(exchange, status, json_pack("{s:o}", "error", json_text(reason)));
}

/* The cause may name the collector's files, so only its log gets it. */
static void reply_failure(struct exchange *exchange, const struct error *err) {
    log_line(exchange, MHD_HTTP_INTERNAL_SERVER_ERROR, err->cause);
    reply_json(exchange, MHD_HTTP_INTERNAL_SERVER_ERROR,
               json_pack("{s:s}", "error", "the collector's store failed; its log has the cause"));
}

static void store_run(struct exchange *exchange, const struct run *run, const char *text) {
    struct error err;
    enum store_outcome outcome = STORE_CONFLICT;
    if (!store_add_parsed_run(exchange->store, &outcome, run, text, &err)) {
        reply_failure(exchange, &err);
    } else if (outcome == STORE_CONFLICT) {
        refuse(exchange, MHD_HTTP_CONFLICT, "a run with this id and other content is already stored");
    } else {
        const char *stored = outcome == STORE_ADDED ? "added" : "repeat";
        reply_json(exchange, outcome == STORE_ADDED ? MHD_HTTP_CREATED : MHD_HTTP_OK,
                   json_pack("{s:s, s:s}", "id", run->id, "stored", stored));
        log_line(exchange, exchange->reply.status, stored);
    }
}

static void put_run(struct exchange *exchange) {
    struct arena *arena = &exchange->arena;
    struct error err;
    struct run run;
    size_t length = exchange->body.length;
    const char *text = text_finish(&exchange->body, arena);
    if (!run_parse(arena, &run, text, length, &err))
        refuse(exchange, MHD_HTTP_BAD_REQUEST, err.cause);
    else if (!strings_contain(exchange->machines, run.machine))
        refuse(exchange, MHD_HTTP_FORBIDDEN,
               arena_printf(arena, "the run is from the machine \"%s\", but the token is for \"%s\"", run.machine,
                            strings_join(arena, exchange->machines, "\", \"")));
    else if (!text_equal(run.id, exchange->path + strlen(RUNS_PATH)))
        refuse(exchange, MHD_HTTP_BAD_REQUEST, arena_printf(arena, "id is \"%s\", but the URL names another", run.id));
    else
        store_run(exchange, &run, text);
}

static void post_triage(struct exchange *exchange) {
    struct arena *arena = &exchange->arena;
    struct error err;
    struct triage_result result = {0};
    json_t *request = NULL;
    size_t length = exchange->body.length;
    const char *text = text_finish(&exchange->body, arena);
    if (!text_equal(exchange->path, TRIAGE_PATH)) {
        refuse(exchange, MHD_HTTP_NOT_FOUND, "there is no such path");
    } else if (length > RECORD_SIZE_LIMIT) {
        refuse(exchange, MHD_HTTP_CONTENT_TOO_LARGE,
               arena_printf(arena, "the body is larger than the limit of %d MiB", RECORD_SIZE_LIMIT >> 20));
    } else if (json_parse(arena, &request, text, length, "request", &err) &&
               store_triage(exchange->store, arena, &result, request, &exchange->machines, &err)) {
        reply_json(exchange, MHD_HTTP_CREATED, json_pack("{s:o}", "records", triage_result_json(&result)));
        log_line(exchange, MHD_HTTP_CREATED, json_get_text(request, "type"));
    } else if (err.kind == ERR_INPUT) {
        refuse(exchange, result.forbidden ? MHD_HTTP_FORBIDDEN : MHD_HTTP_BAD_REQUEST, err.cause);
    } else {
        reply_failure(exchange, &err);
    }
}

static void get_site_file(struct exchange *exchange) {
    struct error err;
    struct site_file file;
    const char *path = exchange->path[1] ? exchange->path + 1 : "index.html";
    if (!site_read(exchange->store, &exchange->arena, &file, exchange->settings->view, path, &err))
        reply_failure(exchange, &err);
    else if (!file.data)
        refuse(exchange, MHD_HTTP_NOT_FOUND, "the site has no such file");
    else
        exchange->reply = (struct reply){MHD_HTTP_OK, file.type, file.data, .length = file.length};
}

/* The first whose prefix fits is taken. */
static const struct route routes[] = {
    {RUNS_PATH, "PUT", .needs_token = true, .answer = put_run},
    {TRIAGE_PATH, "POST", .needs_token = true, .answer = post_triage},
    {"/", "GET, HEAD", .answer = get_site_file},
};

static const struct route *find_route(const char *path) {
    for (size_t i = 0; i < ARRAY_LEN(routes); i++)
        if (text_starts(path, routes[i].prefix)) return &routes[i];
    return NULL;
}

static void authenticate(struct exchange *exchange) {
    struct error err;
    struct strings words = strings_split(&exchange->arena, exchange->authorization ? exchange->authorization : "", " ");
    const char *token = words.count == 2 && strcasecmp(words.items[0], "Bearer") == 0 ? words.items[1] : NULL;
    if (token && !token_machines(exchange->store, &exchange->arena, &exchange->machines, token, &err)) {
        reply_failure(exchange, &err);
    } else if (!exchange->machines.count) {
        refuse(exchange, MHD_HTTP_UNAUTHORIZED, token ? "the token is unknown" : "this needs a bearer token");
        exchange->reply.header = MHD_HTTP_HEADER_WWW_AUTHENTICATE;
        exchange->reply.header_value = "Bearer";
    }
}

void route_admit(struct exchange *exchange) {
    struct error err;
    const struct route *route = exchange->route = find_route(exchange->path);
    if (!route) {
        refuse(exchange, MHD_HTTP_NOT_FOUND, "the path must start with a slash");
    } else if (!strings_contain(strings_split(&exchange->arena, route->methods, ", "), exchange->method)) {
        refuse(exchange, MHD_HTTP_METHOD_NOT_ALLOWED,
               arena_printf(&exchange->arena, "this path takes only %s", route->methods));
        exchange->reply.header = MHD_HTTP_HEADER_ALLOW;
        exchange->reply.header_value = route->methods;
    } else if (!store_open(&exchange->store, exchange->settings->data_folder, &err)) {
        reply_failure(exchange, &err);
    } else if (route->needs_token) {
        authenticate(exchange);
    }
}

void route_answer(struct exchange *exchange) {
    exchange->route->answer(exchange);
}

void route_refuse_size(struct exchange *exchange) {
    refuse(exchange, MHD_HTTP_CONTENT_TOO_LARGE,
           arena_printf(&exchange->arena, "the body is larger than the limit of %d MiB", RUN_SIZE_LIMIT >> 20));
}
