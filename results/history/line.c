#include "results/history/line.h"

#include "results/store/tag.h"

#include <stdlib.h>

/* Reading past this many runs' keys costs about as much as seeking. */
enum { LONGEST_SKIP = 32 };

struct ranked_run {
    size_t rank;
    const struct run_row *run;
};

static int by_rank(const void *left, const void *right) {
    const struct ranked_run *a = left, *b = right;
    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank) : (a->run > b->run) - (a->run < b->run);
}

static void index_line(struct line *line) {
    struct arena *arena = line->project->arena;
    for (size_t i = 0; i < line->count; i++) map_put(arena, &line->by_id, line->places[i].id, &line->places[i]);
    for (size_t i = 0; i < line->run_count; i++)
        if ((size_t)line->runs[i]->key >= line->key_count) line->key_count = (size_t)line->runs[i]->key + 1;
    line->by_key = arena_alloc(arena, line->key_count, sizeof *line->by_key);
    for (size_t i = 0; i < line->run_count; i++) line->by_key[line->runs[i]->key] = (uint32_t)i + 1;
}

/* Runs of one rank share a place, and those ranked NOWHERE are left out. */
static struct line make_line(struct project *project, struct machine *machine, bool by_commit,
                             size_t (*rank)(const struct run_row *run, const void *context), const void *context) {
    struct arena *arena = project->arena;
    struct ranked_run *ranked = arena_alloc(arena, machine->run_count, sizeof *ranked);
    struct line line = {project, .machine = machine};
    for (size_t i = 0; i < machine->run_count; i++) {
        size_t at = rank(&machine->runs[i], context);
        if (at != NOWHERE) ranked[line.run_count++] = (struct ranked_run){at, &machine->runs[i]};
    }
    qsort(ranked, line.run_count, sizeof *ranked, by_rank);
    line.runs = arena_alloc(arena, line.run_count, sizeof(struct run_row *));
    line.places = arena_alloc(arena, line.run_count, sizeof *line.places);
    for (size_t i = 0; i < line.run_count; i++) {
        const struct run_row *run = line.runs[i] = ranked[i].run;
        if (!by_commit || !i || ranked[i].rank != ranked[i - 1].rank) {
            const char *id = by_commit ? run->commit->id : run->id;
            line.places[line.count++] = (struct place){id, tag_of(id), by_commit ? run->commit : NULL, .first_run = i};
            line.fork += !by_commit || run->commit->position != NOWHERE;
        }
        line.places[line.count - 1].run_count++;
    }
    index_line(&line);
    return line;
}

struct path {
    size_t shared;     /* commits of the trunk */
    struct map branch; /* the commits after them */
};

static size_t rank_on_path(const struct run_row *run, const void *context) {
    const struct path *path = context;
    if (!run->commit || run->dirty) return NOWHERE;
    if (run->commit->position < path->shared) return run->commit->position;
    return map_get(&path->branch, run->commit->id) ? path->shared + run->commit->height : NOWHERE;
}

struct line line_of_trunk(struct project *project, struct machine *machine) {
    return make_line(project, machine, true, rank_on_path, &(struct path){.shared = project->graph.trunk_count});
}

/* Commits from before the branch merged the trunk in are left out: they lack what the merge base has. */
struct line line_to(struct project *project, struct machine *machine, const struct commit *tip) {
    const struct commit *base = tip ? graph_base(&project->graph, tip) : NULL;
    struct path path = {.shared = base ? base->position + 1 : 0};
    for (const struct commit *at = tip; at && at->position == NOWHERE; at = at->parent) {
        const struct commit *own = graph_base(&project->graph, at);
        if (base && own && own->position < base->position) break;
        map_put(project->arena, &path.branch, at->id, machine);
    }
    return make_line(project, machine, true, rank_on_path, &path);
}

static size_t rank_if_loose(const struct run_row *run, const void *all) {
    return all || !run->commit ? 0 : NOWHERE;
}

struct line line_of_loose_runs(struct project *project, struct machine *machine) {
    return make_line(project, machine, false, rank_if_loose, NULL);
}

struct line line_of_all_runs(struct project *project, struct machine *machine) {
    return make_line(project, machine, false, rank_if_loose, machine);
}

struct line line_of_run(struct project *project, struct arena *arena, const struct run_row *run) {
    struct line line = {project,        .places = arena_alloc(arena, 1, sizeof *line.places),
                        .count = 1,     .runs = arena_alloc(arena, 1, sizeof(struct run_row *)),
                        .run_count = 1, .by_key = arena_alloc(arena, (size_t)run->key + 1, sizeof *line.by_key)};
    line.places->run_count = line.by_key[run->key] = 1;
    line.runs[0] = run;
    return line;
}

size_t line_position(const struct line *line, const char *id) {
    const struct place *place = id ? map_get(&line->by_id, id) : NULL;
    return place ? (size_t)(place - line->places) : NOWHERE;
}

struct loading {
    const struct line *line;
    size_t first, count; /* of the runs */
    struct text bytes;
    size_t *ends; /* by run: 1 + where its result starts in `bytes`, or 0 */
};

static bool is_sound(const struct project *project, const struct packed_result *result, size_t length) {
    if (length < sizeof *result || length < packed_summary_size(result) || length != packed_size(result) ||
        result->status >= CASE_STATUS_COUNT)
        return false;
    for (uint32_t i = 0; i < result->point_count; i++)
        if (packed_points(result)[i].metric >= project->metric_count) return false;
    const struct packed_pair *pair = packed_pair(result);
    return !pair || (pair->verdict < VERDICT_COUNT && packed_find(result, pair->metric));
}

static bool load_range(struct loading *loading, int64_t case_key, int64_t low, int64_t high) {
    const struct project *project = loading->line->project;
    bool sound = true;
    struct query query =
        query_start(project->store, "SELECT run, packed FROM results WHERE case_key = ? AND run BETWEEN ? AND ?",
                    VALUES(sql_integer(case_key), sql_integer(low), sql_integer(high)));
    while (sound && query_next(&query)) {
        size_t index = (size_t)loading->line->by_key[query_integer(&query, 0)] - 1 - loading->first, length = 0;
        if (index >= loading->count || loading->ends[index]) continue;
        const void *packed = query_blob(&query, 1, &length);
        size_t start = loading->bytes.length;
        loading->ends[index] = start + 1;
        if (packed) text_append(&loading->bytes, packed, length);
        sound = packed && is_sound(project, (const void *)(loading->bytes.data + start), length);
    }
    return query_end(&query, project->err) &&
           (sound || fail(project->err, ERR_SYSTEM, "the store %s holds a damaged result", project->store->path));
}

static int ascending(const void *left, const void *right) {
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

bool line_load_results(const struct line *line, struct arena *arena, const struct packed_result ***results,
                       const struct tracked_case *tracked, size_t from, size_t to) {
    struct loading loading = {line, .first = from < to ? line->places[from].first_run : 0};
    size_t count = loading.count =
        from < to ? line->places[to - 1].first_run + line->places[to - 1].run_count - loading.first : 0;
    int64_t *keys = arena_alloc(arena, count, sizeof *keys);
    bool ok = true, sorted = true;
    loading.ends = arena_alloc(arena, count, sizeof *loading.ends);
    for (size_t i = 0; i < count; i++) {
        keys[i] = line->runs[loading.first + i]->key;
        sorted &= !i || keys[i] > keys[i - 1];
    }
    if (!sorted) qsort(keys, count, sizeof *keys, ascending);
    for (size_t name = 0; name < tracked->stored_ids.count; name++) {
        for (size_t start = 0, end = 1; ok && end <= count; end++) {
            if (end < count && keys[end] - keys[end - 1] <= LONGEST_SKIP) continue;
            ok = load_range(&loading, tracked->keys[name], keys[start], keys[end - 1]);
            start = end;
        }
    }
    const char *bytes = text_finish(&loading.bytes, arena);
    *results = arena_alloc(arena, count, sizeof(struct packed_result *));
    for (size_t i = 0; i < count; i++)
        if (loading.ends[i]) (*results)[i] = (const void *)(bytes + loading.ends[i] - 1);
    return ok;
}
