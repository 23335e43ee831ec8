/* Run files, records and triage requests, one a line. Whatever is taken can be reported, analysed and made into a site,
 * and gives the same site from its export in the opposite order. */
#include "reporters/report.h"
#include "results/changes/changes.h"
#include "results/changes/compare.h"
#include "results/changes/triage.h"
#include "results/notify/feed.h"
#include "results/runfile/read.h"
#include "results/site/data.h"
#include "results/store/records.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

static void report(struct arena *arena, const struct run *run) {
    struct report made = report_of_runs(arena, run, 1, false);
    require(*report_markdown(&made) && *report_html(&made) && *report_junit(&made) && *report_csv(&made));
}

static void rewrite(struct arena *arena, const struct run *run) {
    const char *text = run_format(arena, run);
    struct run again;
    struct error err;
    require_ok(run_parse(arena, &again, text, strlen(text), &err), &err);
    require(again.case_count == run->case_count);
    require_same(text, run_format(arena, &again));
}

static bool add_line(struct arena *arena, struct store *store, const char *line, const json_t *object) {
    enum store_outcome outcome;
    struct triage_result triage;
    struct run run;
    struct error err = {0};
    if (!(json_object_get(object, "id") ? store_restore_line(store, &outcome, line, strlen(line), &err)
                                        : triage_apply(store, arena, &triage, object, NULL, &err)))
        return fuzz_refused(&err, ERR_INPUT);
    require_ok(changes_analyse(store, &err), &err);
    if (!run_parse(arena, &run, line, strlen(line), &err)) return true;
    rewrite(arena, &run);
    report(arena, &run);
    return true;
}

static bool append(void *site, const char *path, const char *text, size_t length, struct error *err) {
    (void)err;
    text_printf(site, "%s\n%.*s\n", path, (int)length, text);
    return true;
}

static const char *site_of(struct arena *arena, struct store *store) {
    struct text site = {0};
    struct error err;
    const char *feed = NULL;
    size_t length = 0;
    require_ok(site_data(store, &(struct site_sink){NULL, append, &site}, &err), &err);
    require_ok(feed_make(store, arena, &feed, &length, &err), &err);
    text_append(&site, feed, length);
    return text_finish(&site, arena);
}

static struct store *restore_backwards(struct arena *arena, struct store *store) {
    struct store *copy = fuzz_empty_store(arena, "copy");
    char *text = NULL;
    size_t length = 0;
    struct error err;
    FILE *stream = checked(open_memstream(&text, &length));
    require_ok(store_export(store, stream, &err), &err);
    fclose(stream);
    struct strings lines = strings_split(arena, arena_own(arena, text, free), "\n");
    require_ok(store_begin_batch(copy, &err), &err);
    for (size_t i = lines.count; i-- > 0;) {
        enum store_outcome outcome;
        require_ok(store_restore_line(copy, &outcome, lines.items[i], strlen(lines.items[i]), &err), &err);
        require(outcome == STORE_ADDED);
    }
    require_ok(store_end_batch(copy, true, &err), &err);
    return copy;
}

static void gate(struct arena *arena, struct store *store) {
    struct stored_comparison *compared = NULL;
    size_t count = 0;
    struct error err = {0};
    if (!compare_with_base(store, arena, &compared, &count, &(struct compare_query){0}, &err)) {
        fuzz_refused(&err, ERR_INPUT);
        return;
    }
    for (size_t i = 0; i < count; i++) report(arena, &compared[i].run);
}

bool fuzz_store(struct arena *arena, const char *data, size_t length) {
    struct strings lines = strings_split(arena, arena_strndup(arena, data, length), "\n");
    json_t **objects = arena_alloc(arena, lines.count, sizeof(json_t *));
    struct error err = {0};
    for (size_t i = 0; i < lines.count; i++)
        if (!json_parse(arena, &objects[i], lines.items[i], strlen(lines.items[i]), "line", &err))
            return fuzz_refused(&err, ERR_INPUT);
    struct store *store = fuzz_empty_store(arena, "store");
    for (size_t i = 0; i < lines.count; i++)
        if (!add_line(arena, store, lines.items[i], objects[i])) return false;
    gate(arena, store);
    require_same(site_of(arena, store), site_of(arena, restore_backwards(arena, store)));
    return true;
}
