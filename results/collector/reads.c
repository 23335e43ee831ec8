#include "results/collector/reads.h"

#include "base/clock.h"
#include "base/hash.h"
#include "results/site/memo.h"
#include "results/upkeep.h"

#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

enum { LEAST_FREE_SPACE = 1 << 20, WORTH_COMPRESSING = 1024, GZIP_WINDOW = 15 + 16, GZIP_MEMORY = 8 };
/* A failed write counts only so long, since a balancer that heeds it sends no other that could succeed. */
static const double FAILURE_COUNTS_FOR = 10;

static const char *ailment(const struct service *service, struct store *store) {
    struct error err;
    double failed_at = service->failed_at;
    if (!store_check(store, &err)) return "the store is gone, replaced or unreadable";
    if (store_free_space(store) < LEAST_FREE_SPACE) return "the disk is full";
    return failed_at > 0 && clock_now() < failed_at + FAILURE_COUNTS_FOR ? "the last write failed" : NULL;
}

void get_health(struct exchange *exchange) {
    struct store *store = exchange_borrow(exchange, exchange->service->lookups);
    if (!store) return;
    const char *problem = ailment(exchange->service, store);
    pool_return(exchange->service->lookups, store);
    if (problem)
        reply_refusal(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, problem);
    else
        reply_json(exchange, MHD_HTTP_OK, json_pack("{s:s}", "status", "ok"));
}

static bool accepts_gzip(struct exchange *exchange) {
    const char *header = exchange_header(exchange, MHD_HTTP_HEADER_ACCEPT_ENCODING);
    const char *coding = header ? strcasestr(header, "gzip") : NULL;
    if (!coding) return false;
    const char *weight = memchr(coding, '=', strcspn(coding, ","));
    return !weight || strtod(weight + 1, NULL) > 0;
}

static void compress_reply(struct arena *arena, struct reply *reply) {
    z_stream stream = {.next_in = (const Bytef *)reply->body, .avail_in = (uInt)reply->length};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY, Z_DEFAULT_STRATEGY) != Z_OK)
        checked(NULL);
    stream.avail_out = (uInt)deflateBound(&stream, reply->length);
    stream.next_out = arena_alloc(arena, stream.avail_out, 1);
    reply->body = (const char *)stream.next_out;
    deflate(&stream, Z_FINISH);
    reply->length = stream.total_out;
    deflateEnd(&stream);
}

/* Moves the reply's body out of the scratch arena, to where it waits for the client. */
static bool keep_reply(struct exchange *exchange) {
    struct reply *reply = &exchange->reply;
    size_t all = exchange->service->buffer_memory, room = reply->length < all ? reply->length : all;
    if (!quota_take(exchange->service->replies, room, 0)) {
        reply_refusal(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "too many replies wait for their readers");
        return false;
    }
    exchange->reply_room = room;
    reply->body = memcpy(arena_alloc(&exchange->arena, reply->length, 1), reply->body, reply->length);
    return true;
}

static void reply_file(struct exchange *exchange, struct arena *scratch, const struct site_file *file) {
    struct digest hash = hash_bytes(file->data, file->length);
    const char *known = exchange_header(exchange, MHD_HTTP_HEADER_IF_NONE_MATCH);
    bool unchanged = known && strstr(known, hash.hex);
    bool compressed = file->length >= WORTH_COMPRESSING && accepts_gzip(exchange);
    /* A 304 is sent without its body, but must give its length. */
    exchange->reply =
        (struct reply){unchanged ? MHD_HTTP_NOT_MODIFIED : MHD_HTTP_OK, file->type, file->data, .length = file->length};
    if (compressed) compress_reply(scratch, &exchange->reply);
    if (!keep_reply(exchange)) return;
    if (compressed) reply_add_header(exchange, MHD_HTTP_HEADER_CONTENT_ENCODING, "gzip");
    reply_add_header(exchange, MHD_HTTP_HEADER_ETAG, arena_printf(&exchange->arena, "W/\"%s\"", hash.hex));
    reply_add_header(exchange, MHD_HTTP_HEADER_VARY, MHD_HTTP_HEADER_ACCEPT_ENCODING);
}

static void read_file(struct exchange *exchange, struct store *store, const char *path) {
    struct arena scratch = {0};
    struct error err;
    struct site_file file;
    if (!site_memo_read(exchange->service->memo, store, &scratch, &file, exchange->service->settings->view, path, &err))
        reply_failure(exchange, store, &err);
    else if (!file.data)
        reply_refusal(exchange, MHD_HTTP_NOT_FOUND, "the site has no such file");
    else
        reply_file(exchange, &scratch, &file);
    arena_free(&scratch);
}

static bool is_in_view(const struct embedded_file *view, const char *path) {
    while (view->name && !text_equal(view->name, path)) view++;
    return view->name != NULL;
}

void get_site_file(struct exchange *exchange) {
    struct service *service = exchange->service;
    const char *path = exchange->path[1] ? exchange->path + 1 : "index.html";
    if (!is_in_view(service->settings->view, path)) analyst_await(service->analyst);
    struct store *store = exchange_borrow(exchange, service->readers);
    if (!store) return;
    read_file(exchange, store, path);
    pool_return(service->readers, store);
}
