/* Names and hands over the files of a timeline's cases and suites. Their names start alike in each folder. */
#include "base/hash.h"
#include "results/site/case.h"
#include "results/site/suite.h"

static const char *moved_to(struct arena *arena, const char *folder, const char *case_path) {
    return arena_printf(arena, "%s%s", folder, case_path + strlen(SITE_CASES));
}

static const char *suite_path(struct arena *arena, const char *prefix, const char *name, const char *tile) {
    struct digest hash = hash_strings(STRINGS(arena, name, tile));
    return arena_printf(arena, "%s%s.js", moved_to(arena, SITE_SUITES, prefix),
                        hash.hex + strlen(prefix) - strlen(SITE_CASES "/"));
}

bool wants_charts(const struct site_sink *sink, struct arena *arena, const char *prefix) {
    return wants(sink, prefix) || wants(sink, moved_to(arena, SITE_SAMPLES, prefix)) ||
           wants(sink, moved_to(arena, SITE_SUITES, prefix));
}

/* These files know runs by their index, which a late or a withdrawn run shifts. So each names the last of its first
 * `count` runs, for the page to check against its timeline. give_text() ends it. */
static void start_file(struct text *text, const struct line *all, size_t count) {
    size_t last = (count < all->run_count ? count : all->run_count) - 1;
    text_printf(text, "plumblineData({\"last\":[%zu", last);
    put_string(text, all->runs[last]->id);
    put(text, "],\"content\":");
}

static bool give_case(const struct site_sink *sink, const struct timeline *timeline, struct arena *arena,
                      const char *prefix, const struct tracked_case *tracked) {
    const char *path = site_case_path(arena, prefix, tracked), *samples = moved_to(arena, SITE_SAMPLES, path);
    struct error *err = timeline->all.project->err;
    struct text text = {0};
    struct case_table table = {.arena = arena, .text = &text};
    if (!wants_file(sink, path) && !wants_file(sink, samples)) return true;
    if (!table_load(&table, &timeline->all, tracked, 0, timeline->all.count)) return false;
    if (!case_has_samples(&table)) samples = NULL;
    if (samples && wants_file(sink, samples)) {
        start_file(&text, &timeline->all, table.count);
        samples_text(&table);
        if (!give_text(sink, samples, &text, true, err)) return false;
    }
    if (!wants_file(sink, path)) return true;
    start_file(&text, &timeline->all, table.count);
    return give_text(sink, path, &text, case_text(timeline, &table, tracked, samples), err);
}

static bool give_suite(const struct site_sink *sink, const struct timeline *timeline, struct arena *arena,
                       const char *prefix, struct site_suite *suite) {
    const struct line *all = &timeline->all;
    const char *path = suite_path(arena, prefix, suite->name, "");
    json_t *tiles = json_own(arena, json_array());
    suite_find_runs(arena, suite, all);
    for (size_t first = 0; first < all->count; first += TILE_RUNS) {
        if (!suite_has_tile(suite, all, first)) continue;
        const char *tile = suite_path(arena, prefix, suite->name, arena_printf(arena, "%zu", first));
        struct text text = {0};
        json_array_append_new(tiles,
                              json_pack("{sIsiss}", "first", (json_int_t)first, "count", TILE_RUNS, "path", tile));
        if (!wants_file(sink, tile)) continue;
        start_file(&text, all, first + TILE_RUNS);
        if (!give_text(sink, tile, &text, tile_text(all, &text, suite, first), all->project->err)) return false;
    }
    if (!wants_file(sink, path)) return true;
    const json_t *summary = json_own(arena, suite_json(timeline, arena, suite, json_incref(tiles)));
    if (!summary) return false;
    struct text text = {0};
    start_file(&text, all, all->run_count);
    put(&text, text_trim(json_format(arena, summary)));
    return give_text(sink, path, &text, true, all->project->err);
}

bool give_charts(const struct site_sink *sink, const struct timeline *timeline, const char *prefix) {
    const struct machine *machine = timeline->all.machine;
    struct arena *lasting = timeline->all.project->arena, arena = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < machine->case_count; i++) {
        ok = give_case(sink, timeline, &arena, prefix, &machine->cases[i]);
        arena_free(&arena);
    }
    if (!wants(sink, moved_to(lasting, SITE_SUITES, prefix))) return ok;
    struct site_suites suites = site_suites(lasting, machine);
    for (size_t i = 0; ok && i < suites.count; i++) {
        ok = give_suite(sink, timeline, &arena, prefix, &suites.items[i]);
        arena_free(&arena);
    }
    return ok;
}

json_t *suites_json(struct arena *arena, const struct machine *machine, const char *prefix) {
    struct site_suites suites = site_suites(arena, machine);
    json_t *array = json_array();
    for (const struct site_suite *suite = suites.items; suite < suites.items + suites.count; suite++)
        json_array_append_new(array,
                              json_pack("{sssssI}", "name", suite->name, "path",
                                        suite_path(arena, prefix, suite->name, ""), "cases", (json_int_t)suite->count));
    return array;
}
