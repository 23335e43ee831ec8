#include "results/notify/webhook.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/http.h"
#include "base/interrupt.h"
#include "base/lock.h"
#include "base/markup.h"
#include "results/notify/news.h"
#include "results/store/sql.h"

#include <math.h>

enum { MOST_LINES = 5 };
static const double FIRST_PAUSE = 1, LONGEST_PAUSE = 300;

/* Chat services see no mention or link in a code span. Slack has no longer fences, and wants its entities there too. */
static const char *chat_text(struct arena *arena, const char *text) {
    struct text out = {0};
    for (const char *at = markup_shorten(arena, text, 200); *at; at++) {
        const char *other = *at == '&' ? "&amp;" : *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : *at == '`' ? "'" : NULL;
        text_append(&out, other ? other : at, other ? strlen(other) : 1);
    }
    return markup_code(arena, text_finish(&out, arena));
}

static const char *message_of(struct arena *arena, const struct news *news) {
    json_t *changes = json_array();
    for (size_t i = 0; i < news->count; i++) json_array_append_new(changes, change_json(&news->changes[i]));
    const char *text = arena_printf(arena, "%s\n• %s", news_title(arena, news, chat_text),
                                    strings_join(arena, news_lines(arena, news, MOST_LINES, chat_text), "\n• "));
    return json_format(arena, json_own(arena, json_pack("{s:s, s:o, s:o}", "id", hash_random_hex(arena, 12), "text",
                                                        json_text(text), "changes", changes)));
}

static bool fill_outbox(struct store *store, struct arena *arena, struct error *err) {
    struct changes changes;
    size_t count = 0;
    int64_t begun = 0;
    if (!sql_run(store, &begun, "SELECT count(*) FROM webhook_begun", NULL, err) ||
        !store_take_new_changes(store, arena, &changes, err))
        return false;
    if (!begun) return sql_run(store, NULL, "INSERT INTO webhook_begun VALUES (1)", NULL, err);
    const struct news *items = news_gather(arena, &count, changes);
    while (count--) /* oldest first */
        if (!sql_run(store, NULL, "INSERT INTO outbox (message) VALUES (?)",
                     VALUES(sql_text(message_of(arena, &items[count]))), err))
            return false;
    return true;
}

/* Whoever wrote to the store, be it an upload or an import, has moved its data_version. */
static bool collect(struct webhook *webhook, struct arena *arena, struct error *err) {
    struct store *store = webhook->store;
    int64_t version = 0;
    if (!sql_run(store, &version, "PRAGMA data_version", NULL, err)) return false;
    if (version == webhook->seen) return true;
    if (!store_analyse(store, err) || !store_begin_batch(store, err) ||
        !store_end_batch(store, fill_outbox(store, arena, err), err))
        return false;
    webhook->seen = version;
    return true;
}

/* *blocked says that the other messages would fare no better. */
static bool post(struct webhook *webhook, bool *blocked, const char *key, struct error *err) {
    struct arena arena = {0};
    struct strings messages;
    struct http_reply reply = {0};
    bool ok = sql_list(webhook->store, &arena, &messages, "SELECT message FROM outbox WHERE key = ?",
                       VALUES(sql_text(key)), err);
    if (ok && messages.count) {
        struct http_request request = {"POST", webhook->url, .json = messages.items[0], strlen(messages.items[0])};
        ok = http_send(&arena, &reply, &request, err) &&
             (reply.status / 100 == 2 || fail(err, ERR_SYSTEM, "the receiver answered %ld", reply.status));
    }
    *blocked = !ok && reply.status != 400 && reply.status != 413 && reply.status != 422 && reply.status != 500;
    ok = ok && sql_run(webhook->store, NULL, "DELETE FROM outbox WHERE key = ?", VALUES(sql_text(key)), err);
    arena_free(&arena);
    return ok;
}

static bool deliver(struct webhook *webhook, struct arena *arena, struct error *err) {
    struct strings keys;
    bool blocked = false, ok = true;
    if (!sql_list(webhook->store, arena, &keys, "SELECT key FROM outbox ORDER BY key", NULL, err)) return false;
    for (size_t i = 0; i < keys.count && !blocked && !interrupt_signal(); i++)
        ok &= post(webhook, &blocked, keys.items[i], err);
    return ok;
}

bool webhook_open(struct arena *arena, struct webhook *webhook, struct store *store, const char *url, FILE *log,
                  struct error *err) {
    *webhook = (struct webhook){store, url, log, .seen = -1, .pause = FIRST_PAUSE};
    struct arena scratch = {0};
    bool ok =
        http_check_url(url, err) &&
        file_try_lock(arena, &(bool){false}, path_join(arena, path_parent(arena, store->path), "webhook.lock"), err) &&
        collect(webhook, &scratch, err);
    arena_free(&scratch);
    return ok || fail_context(err, "--webhook");
}

void webhook_poll(struct webhook *webhook) {
    struct arena arena = {0};
    struct error err;
    if (clock_now() < webhook->next_try) return;
    if (collect(webhook, &arena, &err) && deliver(webhook, &arena, &err)) {
        webhook->pause = FIRST_PAUSE;
    } else if (!interrupt_signal()) {
        /* The URL is often the only secret, so it stays out of the log. */
        fprintf(webhook->log, "webhook: %s; trying again in %.0f s\n", err.cause, webhook->pause);
        webhook->next_try = clock_now() + webhook->pause;
        webhook->pause = fmin(2 * webhook->pause, LONGEST_PAUSE);
    }
    arena_free(&arena);
}
