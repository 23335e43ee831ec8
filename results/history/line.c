#include "results/history/line.h"

#include "results/store/tag.h"

#include <stdlib.h>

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
    struct line line = {project, .places = arena_alloc(arena, 1, sizeof *line.places), .count = 1, .run_count = 1};
    *ARENA_PUSH(arena, line.runs, line.places->run_count) = run;
    return line;
}

size_t line_position(const struct line *line, const char *id) {
    const struct place *place = id ? map_get(&line->by_id, id) : NULL;
    return place ? (size_t)(place - line->places) : NOWHERE;
}

bool line_load_results(const struct line *line, struct arena *arena, const struct packed_result ***results,
                       const struct tracked_case *tracked, size_t from, size_t to) {
    const struct project *project = line->project;
    size_t first = from < to ? line->places[from].first_run : 0;
    size_t count = from < to ? line->places[to - 1].first_run + line->places[to - 1].run_count - first : 0;
    int64_t *keys = arena_alloc(arena, count, sizeof *keys);
    for (size_t i = 0; i < count; i++) keys[i] = line->runs[first + i]->key;
    struct result_query query = {tracked->keys, keys, tracked->stored_ids.count, count, project->metric_count};
    return store_results(project->store, arena, results, &query, project->err);
}
