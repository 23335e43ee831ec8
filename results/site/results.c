/* Names and hands over the files of results. */
#include "results/site/results.h"

#include "base/hash.h"
#include "results/changes/listing.h"
#include "results/site/case_table.h"
#include "results/site/overview.h"

/* A file for each run would repeat every id, and lose what a value has in common with the one before. */
enum { RESULTS_A_FILE = 32768, LEAST_RUNS_A_FILE = 4 };

static size_t runs_a_file(const struct machine *machine) {
    size_t runs = MOST_RUNS_A_FILE;
    while (runs > LEAST_RUNS_A_FILE && runs * machine->case_count > RESULTS_A_FILE) runs /= 2;
    return runs;
}

static const char *results_prefix(struct arena *arena, const struct project *project, const struct machine *machine) {
    return arena_printf(arena, SITE_RESULTS "%s", site_cases_prefix(arena, project, machine) + strlen(SITE_CASES));
}

static const char *results_path(struct arena *arena, const struct line *all, size_t first) {
    const char *prefix = results_prefix(arena, all->project, all->machine);
    struct digest hash = hash_strings(STRINGS(arena, arena_printf(arena, "%zu+%zu", first, runs_a_file(all->machine))));
    return arena_printf(arena, "%s%s.js", prefix, hash.hex + strlen(prefix) - strlen(SITE_RESULTS "/"));
}

json_t *result_files_json(struct arena *arena, const struct timeline *timeline) {
    struct strings paths = {0};
    size_t span = runs_a_file(timeline->all.machine);
    for (size_t first = 0; first < timeline->all.count; first += span)
        strings_push(arena, &paths, results_path(arena, &timeline->all, first));
    return json_pack("{sIso}", "span", (json_int_t)span, "paths", json_strings(paths));
}

bool wants_results(const struct site_sink *sink, const struct project *project, const struct machine *machine) {
    return wants(sink, results_prefix(project->arena, project, machine));
}

/* Only ASCII is shared, since the page counts the other characters differently. */
static size_t shared_start(const char *id, const char *before) {
    size_t length = 0;
    while (id[length] && id[length] == before[length] && !(id[length] & 0x80)) length++;
    return length;
}

static bool put_cases(const struct line *all, struct text *text, struct metric_numbers *metrics, size_t first,
                      size_t end) {
    const char *before = "";
    bool ok = true;
    for (size_t i = 0; ok && i < all->machine->case_count; i++) {
        const struct tracked_case *tracked = &all->machine->cases[i];
        struct arena arena = {0};
        struct case_table table = {.arena = &arena, .text = text};
        bool is_there = false;
        ok = table_load(&table, all, tracked, first, end);
        for (size_t at = 0; ok && at < table.count; at++) is_there |= table.results[at] != NULL;
        if (is_there) {
            size_t shared = shared_start(tracked->id, before);
            before = tracked->id;
            start_array(text, (int64_t)shared);
            put_string(text, tracked->id + shared);
            ok = put_results(&table, metrics);
            put(text, "]");
        }
        arena_free(&arena);
    }
    return ok && !all->project->failed;
}

/* The runs' ids, and the changes that they show. */
static json_t *runs_json(const struct timeline *timeline, struct arena *arena, struct changes all, size_t first,
                         size_t end) {
    struct strings ids = {0};
    struct map has_id = {0};
    struct changes own = {0};
    for (size_t i = first; i < end; i++) {
        strings_push(arena, &ids, timeline->all.runs[i]->id);
        map_put(arena, &has_id, timeline->all.runs[i]->id, &has_id);
    }
    for (size_t i = 0; i < all.count; i++)
        if (map_get(&has_id, all.items[i].run)) *ARENA_PUSH(arena, own.items, own.count) = all.items[i];
    struct change_groups groups = group_changes(arena, own);
    for (size_t i = 0; i < groups.count; i++)
        if (!group_find_common(timeline, 1, arena, &groups.items[i], SIZE_MAX)) return NULL;
    return json_own(arena, json_pack("{soso}", "runs", json_strings(ids), "groups", groups_json(groups)));
}

static bool give_file(const struct site_sink *sink, const struct timeline *timeline, struct arena *arena,
                      struct changes changes, size_t first) {
    const struct line *all = &timeline->all;
    const struct project *project = all->project;
    const char *path = results_path(arena, all, first);
    if (!wants_file(sink, path)) return true;
    size_t span = runs_a_file(all->machine), end = first + span < all->count ? first + span : all->count;
    struct metric_numbers metrics = {arena_alloc(arena, project->metric_count, sizeof *metrics.by_key),
                                     arena_alloc(arena, project->metric_count, sizeof *metrics.keys), 0};
    const json_t *head = runs_json(timeline, arena, changes, first, end);
    if (!head) return false;
    const char *members = text_trim(json_format(arena, head));
    struct text text = {0};
    text_printf(&text, "plumblineData(%.*s,\"cases\":[", (int)strlen(members) - 1, members);
    bool ok = put_cases(all, &text, &metrics, first, end);
    put(&text, "],\"metrics\":[");
    for (size_t i = 0; i < metrics.count; i++) {
        start_series(&(struct case_table){all->project, arena, .text = &text}, metrics.keys[i]);
        put(&text, "}");
    }
    put(&text, "]");
    return give_text(sink, path, &text, ok, project->err);
}

bool give_results(const struct site_sink *sink, const struct timeline *timeline) {
    const struct line *all = &timeline->all;
    if (!wants_results(sink, all->project, all->machine)) return true;
    struct arena lasting = {0}, arena = {0};
    struct changes changes = {0};
    bool ok = list_timeline(timeline, &lasting, &changes);
    changes_sort(&changes);
    for (size_t first = 0; ok && first < all->count; first += runs_a_file(all->machine)) {
        ok = give_file(sink, timeline, &arena, changes, first);
        arena_free(&arena);
    }
    arena_free(&lasting);
    return ok;
}
