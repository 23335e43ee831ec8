#include "reporters/upload.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/interrupt.h"
#include "base/random.h"
#include "reporters/delivery.h"

#include <math.h>

static const char SUFFIX[] = ".json";
static const double DEFAULT_WAIT = 20, FIRST_PAUSE = 0.25, LONGEST_PAUSE = 8;
/* However short the wait, a collector gets this long to answer. */
static const double LEAST_PATIENCE = 2;
/* A run that has failed so often in a row may itself be the cause, and lets the others go first. */
enum { TRIES_IN_FRONT = 3 };

struct flush {
    struct courier courier;
    struct flush_pace *pace;
    struct flush_counts *counts;
    struct strings ids; /* of the runs that are yet to go */
    double deadline, pause;
    unsigned failures; /* since the last run went */
    struct random jitter;
    struct error refusal, hindrance; /* the first of the one, and the last of the other */
};

bool upload_check_url(const char *url, struct error *err) {
    return http_check_base_url(url, err) ||
           fail_hint(err, "give the address that \"bench-report serve\" prints, such as http://127.0.0.1:8080");
}

static void note_progress(struct flush *flush) {
    flush->deadline = clock_now() + flush->pace->wait;
    flush->pause = FIRST_PAUSE;
    flush->failures = 0;
}

/* True if the run is done with. */
static bool settle(struct flush *flush, const struct delivery *delivery) {
    if (delivery->outcome == DELIVERED || delivery->outcome == VANISHED) {
        flush->counts->sent += delivery->outcome == DELIVERED;
        note_progress(flush);
        return true;
    }
    if (delivery->outcome == REFUSED) {
        if (!flush->counts->refused++)
            flush->refusal = delivery->problem;
        else if (flush->pace->log)
            fprintf(flush->pace->log, "warning: %s: %s\n", delivery->problem.context, delivery->problem.cause);
        return true;
    }
    flush->hindrance = delivery->problem;
    if (delivery->retry_after > 0) flush->pace->not_before = clock_now() + delivery->retry_after;
    return false;
}

/* Tries each run once, until one shows that the rest need not be tried. False if waiting would not help. */
static bool send_round(struct flush *flush) {
    struct strings *ids = &flush->ids;
    struct delivery delivery = {0};
    size_t kept = 0, next = 0;
    for (; next < ids->count && delivery.outcome != DELAYED && delivery.outcome != BLOCKED; next++) {
        deliver(&delivery, &flush->courier, ids->items[next]);
        if (!settle(flush, &delivery)) ids->items[kept++] = ids->items[next];
    }
    bool yields = delivery.outcome == DELAYED && delivery.reached && ++flush->failures >= TRIES_IN_FRONT;
    const char *last = yields ? ids->items[--kept] : NULL;
    while (next < ids->count) ids->items[kept++] = ids->items[next++];
    if (last) ids->items[kept++] = last;
    ids->count = kept;
    return delivery.outcome != BLOCKED;
}

static bool sleep_until(double moment, struct error *err) {
    while (!interrupt_signal() && clock_now() < moment) clock_sleep(fmax(0, fmin(0.05, moment - clock_now())));
    return interrupt_check(err);
}

/* Machines that lost the collector together must not all come back together. False once the wait is used up. */
static bool back_off(struct flush *flush) {
    double now = clock_now(), asked = flush->pace->not_before;
    if (flush->pace->once || now >= flush->deadline) return false;
    if (asked > flush->deadline) return fail_context(&flush->hindrance, "asked to wait %.0f s", asked - now);
    if (flush->pace->log && flush->pause == FIRST_PAUSE)
        fprintf(flush->pace->log, "note: %s; trying again for %.0f s\n", flush->hindrance.cause, flush->deadline - now);
    double pause = flush->pause * (0.5 + random_unit(&flush->jitter) / 2);
    flush->pause = fmin(2 * flush->pause, LONGEST_PAUSE);
    return sleep_until(fmin(fmax(now, asked) + pause, flush->deadline), &flush->hindrance);
}

/* An earlier flush may have been asked to stay away until now, or for longer. */
static bool await_start(struct flush *flush) {
    double asked = flush->pace->not_before;
    if (asked <= (flush->pace->once ? clock_now() : flush->deadline)) return sleep_until(asked, &flush->hindrance);
    error_set(&flush->hindrance, ERR_SYSTEM, "%s asked to wait another %.0f s", flush->courier.url,
              asked - clock_now());
    return fail_hint(&flush->hindrance, "nothing is lost: \"bench-run flush --upload %s\" sends what waits in %s",
                     flush->courier.url, flush->courier.spool);
}

static bool send_all(struct flush *flush, struct error *err) {
    note_progress(flush);
    bool go_on = flush->ids.count && await_start(flush);
    while (go_on) go_on = send_round(flush) && flush->ids.count && back_off(flush);
    flush->counts->waiting = flush->ids.count;
    if (!flush->ids.count && !flush->counts->refused) return true;
    /* What the user can mend comes before what may pass by itself. */
    bool hindered = flush->ids.count && (flush->hindrance.kind != ERR_SYSTEM || !flush->counts->refused);
    *err = hindered ? flush->hindrance : flush->refusal;
    return false;
}

bool spool_flush(struct flush_counts *counts, const char *data_folder, const char *url, const char *token,
                 struct flush_pace *pace, struct error *err) {
    struct arena arena = {0};
    size_t length = strlen(url);
    while (length && url[length - 1] == '/') length--;
    /* As read from a file or pasted into a CI setting, it may have white space around it. */
    token = text_trim(arena_strdup(&arena, token ? token : ""));
    if (pace->wait <= 0) pace->wait = DEFAULT_WAIT;
    struct flush flush = {
        {path_join(&arena, data_folder, SPOOL_FOLDER), arena_strndup(&arena, url, length), *token ? token : NULL,
         fmax(pace->wait, LEAST_PATIENCE), http_session_open(&arena)},
        pace,
        counts,
        .jitter = random_from_text(hash_random_hex(&arena, 8)),
    };
    *counts = (struct flush_counts){0};
    bool ok = upload_check_url(url, err) && folder_list_stems(&arena, &flush.ids, flush.courier.spool, SUFFIX, err) &&
              send_all(&flush, err);
    arena_free(&arena);
    return ok;
}
