#include "results/notify/webhook.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/http.h"
#include "base/interrupt.h"
#include "base/lock.h"
#include "base/markup.h"
#include "results/notify/notice.h"
#include "results/store/outbox.h"
#include "results/store/upkeep.h"

#include <math.h>

enum { MOST_LINES = 5, LONGEST_NAME = 200, LONGEST_CAUSE = 1000 };
static const double FIRST_PAUSE = 1, LONGEST_PAUSE = 300;

/* Chat services see no mention or link in a code span. Slack has no longer fences, and wants its entities there too. */
static const char *chat_span(struct arena *arena, const char *text, size_t limit) {
    struct text out = {0};
    for (const char *at = markup_shorten(arena, text, limit); *at; at++) {
        const char *other = *at == '&' ? "&amp;" : *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : *at == '`' ? "'" : NULL;
        text_append(&out, other ? other : at, other ? strlen(other) : 1);
    }
    return markup_code_up_to(arena, text_finish(&out, arena), limit + limit / 2);
}

static const char *chat_text(struct arena *arena, const char *text) {
    return chat_span(arena, text, LONGEST_NAME);
}

static const char *chat_cause(struct arena *arena, const char *text) {
    return chat_span(arena, text, LONGEST_CAUSE);
}

static const char *message_of(struct arena *arena, struct changes notice) {
    json_t *changes = json_array();
    for (size_t i = 0; i < notice.count; i++) json_array_append_new(changes, change_json(&notice.items[i]));
    const char *text =
        arena_printf(arena, "%s\n• %s", notice_title(arena, notice, chat_text),
                     strings_join(arena, notice_lines(arena, notice, MOST_LINES, chat_text, chat_cause), "\n• "));
    return json_format(arena, json_own(arena, json_pack("{s:s, s:o, s:o}", "id", hash_random_hex(arena, 12), "text",
                                                        json_text(text), "changes", changes)));
}

static bool fill_outbox(struct store *store, struct error *err) {
    SCRATCH_ARENA(arena);
    struct changes changes;
    size_t count = 0;
    bool had_begun = false;
    if (!outbox_begin(store, &had_begun, err) || !changes_take_new(store, &arena, &changes, err)) return false;
    const struct changes *notices = notices_of(&arena, &count, changes);
    while (had_begun && count--) /* oldest first */
        if (!outbox_add(store, message_of(&arena, notices[count]), err)) return false;
    return true;
}

/* Whoever wrote to the store, be it an upload or an import, has moved its version. */
static bool collect(struct webhook *webhook, struct error *err) {
    struct store *store = webhook->store;
    int64_t version = 0;
    if (!store_version(store, &version, err)) return false;
    if (version == webhook->seen) return true;
    if (!changes_analyse(store, err) || !store_begin_batch(store, err) ||
        !store_end_batch(store, fill_outbox(store, err), err))
        return false;
    webhook->seen = version;
    return true;
}

/* Posts the outbox, oldest first. A message that the receiver refuses for its content does not hold up the others. */
static bool deliver(struct webhook *webhook, struct error *err) {
    bool ok = true;
    for (int64_t key = 0; !interrupt_signal();) {
        SCRATCH_ARENA(arena);
        struct http_reply reply;
        const char *message = NULL;
        if (!outbox_next(webhook->store, &arena, &message, &key, err)) return false;
        if (!message) break;
        struct http_request request = {"POST", webhook->url, .json = message, strlen(message)};
        if (!http_send(&arena, &reply, &request, err)) return false;
        if (reply.status / 100 == 2) {
            ok &= outbox_remove(webhook->store, key, err);
            continue;
        }
        ok = fail(err, ERR_SYSTEM, "the receiver answered %ld", reply.status);
        if (reply.status != 400 && reply.status != 413 && reply.status != 422 && reply.status != 500) break;
    }
    return ok;
}

bool webhook_open(struct arena *arena, struct webhook *webhook, struct store *store, const char *url, FILE *log,
                  struct error *err) {
    *webhook = (struct webhook){store, url, log, .seen = -1, .pause = FIRST_PAUSE};
    bool ok = http_check_url(url, err) &&
              file_try_lock(arena, &(bool){false},
                            path_join(arena, path_parent(arena, store_path(store)), "webhook.lock"), err) &&
              collect(webhook, err);
    return ok || fail_context(err, "--webhook");
}

void webhook_poll(struct webhook *webhook) {
    struct error err;
    if (clock_now() < webhook->next_try) return;
    if (collect(webhook, &err) && deliver(webhook, &err)) {
        webhook->pause = FIRST_PAUSE;
    } else if (!interrupt_signal()) {
        /* The URL is often the only secret, so it stays out of the log. */
        fprintf(webhook->log, "webhook: %s; trying again in %.0f s\n", err.cause, webhook->pause);
        webhook->next_try = clock_now() + webhook->pause;
        webhook->pause = fmin(2 * webhook->pause, LONGEST_PAUSE);
    }
}
