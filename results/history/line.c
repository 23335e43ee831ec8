#include "results/history/line.h"

#include "results/store/tag.h"

#include <stdlib.h>

/* Places by which a detected step may shift as more points come. */
enum { SLACK = 2 };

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
        if ((size_t)line->keys[i] >= line->key_count) line->key_count = (size_t)line->keys[i] + 1;
    line->by_key = arena_alloc(arena, line->key_count, sizeof *line->by_key);
    for (size_t i = 0; i < line->run_count; i++) line->by_key[line->keys[i]] = (uint32_t)i + 1;
}

/* The runs that a line takes. */
struct selection {
    enum { BY_COMMIT, LOOSE_RUNS, ALL_RUNS } kind;
    size_t shared;     /* commits of the trunk */
    struct map branch; /* the commits after them */
};

/* NOWHERE for a run that is left out. */
static size_t rank_of(const struct run_row *run, const struct selection *selection) {
    if (selection->kind != BY_COMMIT) return selection->kind == ALL_RUNS || !run->commit ? 0 : NOWHERE;
    if (!run->commit || run->dirty) return NOWHERE;
    if (run->commit->position < selection->shared) return run->commit->position;
    return map_get(&selection->branch, run->commit->id) ? selection->shared + run->commit->height : NOWHERE;
}

static struct line make_line(struct project *project, struct machine *machine, struct selection selection) {
    bool by_commit = selection.kind == BY_COMMIT;
    struct arena *arena = project->arena;
    struct ranked_run *ranked = arena_alloc(arena, machine->run_count, sizeof *ranked);
    struct line line = {project, .machine = machine};
    for (size_t i = 0; i < machine->run_count; i++) {
        size_t at = rank_of(&machine->runs[i], &selection);
        if (at != NOWHERE) ranked[line.run_count++] = (struct ranked_run){at, &machine->runs[i]};
    }
    qsort(ranked, line.run_count, sizeof *ranked, by_rank);
    line.runs = arena_alloc(arena, line.run_count, sizeof(struct run_row *));
    line.keys = arena_alloc(arena, line.run_count, sizeof *line.keys);
    line.places = arena_alloc(arena, line.run_count, sizeof *line.places);
    for (size_t i = 0; i < line.run_count; i++) {
        const struct run_row *run = line.runs[i] = ranked[i].run;
        line.keys[i] = run->key;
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

struct line line_of_trunk(struct project *project, struct machine *machine) {
    return make_line(project, machine, (struct selection){BY_COMMIT, .shared = project->graph.trunk_count});
}

/* Commits from before the branch merged the trunk in are left out: they lack what the merge base has. */
struct line line_to(struct project *project, struct machine *machine, const struct commit *tip) {
    const struct commit *base = tip ? graph_base(&project->graph, tip) : NULL;
    struct selection path = {BY_COMMIT, .shared = base ? base->position + 1 : 0};
    for (const struct commit *at = tip; at && at->position == NOWHERE; at = at->parent) {
        const struct commit *own = graph_base(&project->graph, at);
        if (base && own && own->position < base->position) break;
        map_put(project->arena, &path.branch, at->id, machine);
    }
    return make_line(project, machine, path);
}

struct line line_of_loose_runs(struct project *project, struct machine *machine) {
    return make_line(project, machine, (struct selection){.kind = LOOSE_RUNS});
}

struct line line_of_all_runs(struct project *project, struct machine *machine) {
    return make_line(project, machine, (struct selection){.kind = ALL_RUNS});
}

size_t line_position(const struct line *line, const char *id) {
    const struct place *place = id ? map_get(&line->by_id, id) : NULL;
    return place ? (size_t)(place - line->places) : NOWHERE;
}

struct span span_of(const struct line *line, const char *since, const char *place) {
    struct span span = {line_position(line, since), line_position(line, place)};
    if (span.from >= span.to) span.from = span.to ? span.to - 1 : 0;
    return span;
}

bool spans_match(struct span a, struct span b, bool paired) {
    size_t slack = paired ? 0 : SLACK;
    if (a.to == NOWHERE || b.to == NOWHERE) return false;
    return a.to == b.to || (a.from < b.to + slack && b.from < a.to + slack);
}

static const struct packed_result **load_results(struct project *project, struct arena *arena,
                                                 const struct tracked_case *tracked, const int64_t *runs,
                                                 size_t count) {
    struct result_query query = {tracked->keys, runs, tracked->stored_ids.count, count, project->metric_count};
    const struct packed_result **results = NULL;
    project->failed = project->failed || !store_results(project->store, arena, &results, &query, project->err);
    return project->failed ? arena_alloc(arena, count, sizeof(struct packed_result *)) : results;
}

const struct packed_result **line_load_results(const struct line *line, struct arena *arena,
                                               const struct tracked_case *tracked, size_t from, size_t to) {
    size_t first = from < to ? line->places[from].first_run : 0;
    size_t count = from < to ? line->places[to - 1].first_run + line->places[to - 1].run_count - first : 0;
    return load_results(line->project, arena, tracked, line->keys + first, count);
}

const struct packed_result *run_load_result(struct project *project, struct arena *arena, const struct run_row *run,
                                            const struct tracked_case *tracked) {
    return *load_results(project, arena, tracked, &run->key, 1);
}
