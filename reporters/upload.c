#include "reporters/upload.h"

#include "base/file.h"
#include "base/http.h"
#include "base/interrupt.h"
#include "base/json.h"
#include "results/runfile/read.h"

#include <errno.h>
#include <unistd.h>

static const char SUFFIX[] = ".json";

enum delivery {
    DELIVERED,
    VANISHED, /* another flush sent it meanwhile */
    REFUSED,  /* for a reason of its own */
    DEFERRED, /* the collector failed on it, but may take others */
    BLOCKED,  /* no other run would fare better */
};

struct flush {
    const char *spool;
    const char *url; /* without a final slash */
    const char *token;
};

bool upload_check_url(const char *url, struct error *err) {
    return http_check_base_url(url, err) ||
           fail_hint(err, "give the address that \"bench-report serve\" prints, such as http://127.0.0.1:8080");
}

bool spool_add(const char *data_folder, const char *run_id, const char *text, struct error *err) {
    struct arena arena = {0};
    const char *data = NULL, *spool = path_join(&arena, data_folder, "spool");
    bool ok = run_check_id(run_id, err) && folder_make_data(&arena, &data, data_folder, err) &&
              folder_make(spool, err) &&
              file_write_durably(arena_printf(&arena, "%s/%s%s", spool, run_id, SUFFIX), text, strlen(text), err);
    arena_free(&arena);
    return ok;
}

/* A login page or another service may answer 200 too. Only a collector names the run and says that it has it. */
static bool acknowledges(const struct http_reply *reply, const json_t *answer, const char *id) {
    const char *named = json_get_text(answer, "id"), *stored = json_get_text(answer, "stored");
    return (reply->status == 200 || reply->status == 201) && named && text_equal(named, id) && stored &&
           (text_equal(stored, "added") || text_equal(stored, "repeat"));
}

static enum delivery explain(struct arena *arena, const struct flush *flush, const struct http_reply *reply,
                             const char *reason, struct error *err) {
    long status = reply->status;
    error_set(err, status >= 500 || status == 408 || status == 429 ? ERR_SYSTEM : ERR_INPUT, "%s answered %ld: %s",
              flush->url, status, reason ? text_clean(arena, reason) : "not a collector's answer");
    if (status == 400 || status == 403 || status == 409 || status == 413) return REFUSED;
    if (status == 401)
        error_set_hint(err, "%s; \"bench-report token add MACHINE\" on the collector makes a token",
                       flush->token ? "check BENCH_TOKEN" : "set BENCH_TOKEN");
    else if (reply->location)
        error_set_hint(err, "it redirects to %s; give the collector's own address", reply->location);
    else if (err->kind == ERR_INPUT)
        error_set_hint(err, "give the address that \"bench-report serve\" prints");
    return status == 500 ? DEFERRED : BLOCKED;
}

static enum delivery deliver(struct arena *arena, const struct flush *flush, const char *id, const char *path,
                             struct error *err) {
    char *text = NULL;
    json_t *answer = NULL;
    struct http_reply reply;
    struct http_request request = {"PUT", arena_printf(arena, "%s/api/v1/runs/%s", flush->url, id),
                                   .token = flush->token};
    if (!run_check_id(id, err) || !file_read(arena, &text, &request.length, path, RUN_SIZE_LIMIT, err))
        return file_exists(path) ? REFUSED : VANISHED;
    request.json = text;
    if (!http_send(arena, &reply, &request, err)) return BLOCKED;
    if (!json_parse(arena, &answer, reply.body, reply.length, "answer", err) || !acknowledges(&reply, answer, id))
        return explain(arena, flush, &reply, json_get_text(answer, "error"), err);
    if (unlink(path) == 0 || errno == ENOENT) return DELIVERED;
    error_set_errno(err, "it was stored, but cannot be removed from the spool");
    return DEFERRED;
}

static enum delivery send_file(const struct flush *flush, const char *name, struct error *err) {
    struct arena arena = {0};
    const char *id = arena_strndup(&arena, name, strlen(name) - strlen(SUFFIX));
    const char *path = path_join(&arena, flush->spool, name);
    enum delivery delivery = interrupt_check(err) ? deliver(&arena, flush, id, path, err) : BLOCKED;
    if (delivery == REFUSED)
        error_set_hint(err, "mend the cause and run \"bench-run flush --upload %s\", or delete %s to give the run up",
                       flush->url, path);
    else if (!err->hint[0])
        error_set_hint(err, "nothing is lost: \"bench-run flush --upload %s\" sends what waits in %s", flush->url,
                       flush->spool);
    error_add_context(err, "uploading run %s", text_clean(&arena, id));
    arena_free(&arena);
    return delivery;
}

/* Reports what stopped the flush if anything did, and else the first run that stays. */
static bool send_files(struct flush_counts *counts, const struct flush *flush, struct strings names,
                       struct error *err) {
    bool ok = true;
    counts->waiting = names.count;
    for (size_t i = 0; i < names.count; i++) {
        struct error problem = {0};
        enum delivery delivery = send_file(flush, names.items[i], &problem);
        counts->sent += delivery == DELIVERED;
        counts->refused += delivery == REFUSED;
        counts->waiting -= delivery != DEFERRED && delivery != BLOCKED;
        if (delivery == DELIVERED || delivery == VANISHED) continue;
        if (ok || delivery == BLOCKED) *err = problem;
        if (delivery == BLOCKED) return false;
        ok = false;
    }
    return ok;
}

static bool list_spool(struct arena *arena, struct strings *names, const char *spool, struct error *err) {
    struct strings all = {0};
    if (file_exists(spool) && !folder_list(arena, &all, spool, err)) return false;
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i][0] != '.' && text_ends(all.items[i], SUFFIX)) strings_push(arena, names, all.items[i]);
    return true;
}

bool spool_flush(struct flush_counts *counts, const char *data_folder, const char *url, const char *token,
                 struct error *err) {
    struct arena arena = {0};
    struct strings names = {0};
    size_t length = strlen(url);
    while (length && url[length - 1] == '/') length--;
    struct flush flush = {path_join(&arena, data_folder, "spool"), arena_strndup(&arena, url, length),
                          token && *token ? token : NULL};
    *counts = (struct flush_counts){0};
    bool ok = upload_check_url(url, err) && list_spool(&arena, &names, flush.spool, err) &&
              send_files(counts, &flush, names, err);
    arena_free(&arena);
    return ok;
}
