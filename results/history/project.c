#include "results/history/project.h"

#include <stdlib.h>

bool project_names(struct store *store, struct arena *arena, struct strings *names, const char *only,
                   struct error *err) {
    return sql_list(store, arena, names, "SELECT name FROM projects WHERE ifnull(name = ?, 1) ORDER BY name",
                    VALUES(sql_text(only)), err);
}

const char *project_text(struct project *project, struct arena *arena, int64_t tag) {
    struct strings found = {0};
    if (tag && !sql_list(project->store, arena, &found, "SELECT text FROM texts WHERE tag = ?",
                         VALUES(sql_integer(tag)), project->err))
        project->failed = true;
    return found.count ? found.items[0] : NULL;
}

json_t *project_json(struct project *project, struct arena *arena, int64_t tag) {
    const char *text = project_text(project, arena, tag);
    json_t *value = NULL;
    if (text && !json_parse(arena, &value, text, strlen(text), project->store->path, project->err))
        project->failed = true;
    return value;
}

struct machine *project_find_machine(const struct project *project, const char *name) {
    for (size_t i = 0; i < project->machine_count; i++)
        if (text_equal(project->machines[i].name, name)) return &project->machines[i];
    return NULL;
}

const struct commit *project_branch_tip(const struct project *project, const char *branch) {
    const struct commit *tip = NULL;
    for (const struct machine *machine = project->machines; machine < project->machines + project->machine_count;
         machine++) {
        for (size_t i = 0; i < machine->run_count; i++) {
            const struct run_row *run = &machine->runs[i];
            if (run->commit && run->branch && text_equal(run->branch, branch) &&
                (!tip || commit_supersedes(run->commit, tip)))
                tip = run->commit;
        }
    }
    return tip;
}

bool project_tracks(const struct project *project, const char *branch) {
    return text_equal(branch, "main") || text_equal(branch, "master") ||
           (project->trunk && text_equal(branch, project->trunk));
}

/* What most runs call the tracked branch; if none says, main, master or the branch that most runs are on. */
static bool load_trunk_name(struct project *project) {
    static const char sql[] =
        "SELECT ifnull(trunk, branch) AS name FROM timelines JOIN runs ON timeline = timelines.key"
        " WHERE project = ? AND NOT withdrawn AND name IS NOT NULL GROUP BY name"
        " ORDER BY count(trunk) DESC, name IN ('main', 'master') DESC, count(*) DESC, name LIMIT 1";
    struct strings found;
    bool ok = sql_list(project->store, project->arena, &found, sql, VALUES(sql_text(project->name)), project->err);
    project->trunk = found.count ? found.items[0] : NULL;
    return ok;
}

static int by_name(const void *left, const void *right) {
    return strcmp(((const struct machine *)left)->name, ((const struct machine *)right)->name);
}

static bool load_machines(struct project *project, struct map *by_stored_name) {
    struct strings names;
    if (!sql_list(project->store, project->arena, &names,
                  "SELECT machine FROM timelines WHERE project = ? ORDER BY machine", VALUES(sql_text(project->name)),
                  project->err))
        return false;
    struct map by_today = {0};
    project->machines = arena_alloc(project->arena, names.count, sizeof *project->machines);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = project_machine_name(project, names.items[i]);
        struct machine *machine = map_get(&by_today, name);
        if (!machine) map_put(project->arena, &by_today, name, machine = &project->machines[project->machine_count++]);
        machine->name = name;
        strings_push(project->arena, &machine->stored_names, names.items[i]);
    }
    qsort(project->machines, project->machine_count, sizeof *project->machines, by_name);
    for (struct machine *machine = project->machines; machine < project->machines + project->machine_count; machine++)
        for (size_t i = 0; i < machine->stored_names.count; i++)
            map_put(project->arena, by_stored_name, machine->stored_names.items[i], machine);
    return true;
}

enum {
    KEY,
    ID,
    MACHINE,
    STARTED,
    COMMIT,
    DIRTY,
    BRANCH,
    SUBJECT,
    AUTHOR,
    TIME,
    DEPTH,
    TRUNK,
    BASE,
    REPOSITORY,
    PARTIAL,
    ENVIRONMENT,
    HARDWARE,
    SUITES
};

static void note_seen(struct commit *commit, double started) {
    if (started && (!commit->seen || started < commit->seen)) commit->seen = started;
}

static void note_claim(struct project *project, const struct run_row *run, const struct query *query) {
    const char *trunk = query_text(query, TRUNK), *base = query_text(query, BASE);
    if (base && (!trunk || project_tracks(project, trunk))) {
        run->commit->merge_base = graph_commit(project->arena, &project->graph, base);
        run->commit->merge_base->claim = CLAIM_TRACKED;
        note_seen(run->commit->merge_base, run->started);
    } else if (run->branch && project_tracks(project, run->branch)) {
        run->commit->claim = CLAIM_TRACKED;
    } else if (!run->branch && !base && !run->commit->claim) {
        run->commit->claim = CLAIM_UNNAMED;
    }
}

/* Where runs disagree about a commit, the first to start and to know is believed. */
static void note_commit(struct project *project, struct run_row *run, const struct query *query) {
    struct commit *commit = run->commit = graph_commit(project->arena, &project->graph, query_text(query, COMMIT));
    if (!commit->subject) commit->subject = query_copy(project->arena, query, SUBJECT);
    if (!commit->author) commit->author = query_copy(project->arena, query, AUTHOR);
    if (!commit->time) commit->time = query_real(query, TIME);
    if (!commit->depth) commit->depth = query_integer(query, DEPTH);
    note_seen(commit, run->started);
    note_claim(project, run, query);
    const char *repository = query_text(query, REPOSITORY);
    bool is_official = !project->repository || commit->claim == CLAIM_TRACKED;
    if (repository && is_official && !(project->repository && text_equal(repository, project->repository)))
        project->repository = arena_strdup(project->arena, repository);
}

static const struct map *find_suites(struct project *project, struct map *known, const struct query *query) {
    int64_t tag = query_integer(query, SUITES);
    const char *name = query_text(query, SUITES);
    struct map *suites = map_get(known, name);
    if (suites) return suites;
    map_put(project->arena, known, name, suites = arena_alloc(project->arena, 1, sizeof *suites));
    const char *text = project_text(project, project->arena, tag);
    struct strings names = strings_split(project->arena, text ? text : "", "\n");
    for (size_t i = 0; i < names.count; i++) map_put(project->arena, suites, names.items[i], suites);
    return suites;
}

static bool load_runs(struct project *project) {
    static const char sql[] =
        "SELECT runs.key, id, machine, started, commit_id, dirty, branch, subject, author, committed, depth, trunk,"
        " merge_base, repository, partial, environment, hardware, suites"
        " FROM timelines JOIN runs ON timeline = timelines.key WHERE project = ? AND NOT withdrawn ORDER BY started, "
        "id";
    struct map machines = {0}, suites = {0};
    if (!load_machines(project, &machines)) return false;
    struct query query = query_start(project->store, sql, VALUES(sql_text(project->name)));
    while (query_next(&query)) {
        struct machine *machine = map_get(&machines, query_text(&query, MACHINE));
        struct run_row *run = ARENA_PUSH(project->arena, machine->runs, machine->run_count);
        *run = (struct run_row){
            .key = query_integer(&query, KEY),
            .id = query_copy(project->arena, &query, ID),
            .branch = query_copy(project->arena, &query, BRANCH),
            .started = query_real(&query, STARTED),
            .dirty = query_integer(&query, DIRTY),
            .partial = query_integer(&query, PARTIAL),
            .environment = query_integer(&query, ENVIRONMENT),
            .hardware = query_integer(&query, HARDWARE),
            .suites = find_suites(project, &suites, &query),
        };
        if (query_text(&query, COMMIT)) note_commit(project, run, &query);
    }
    return query_end(&query, project->err) && !project->failed;
}

static bool load_parents(struct project *project) {
    struct query query = query_start(
        project->store,
        "SELECT commit_id, position, parent FROM parents WHERE project = ? ORDER BY commit_id, position, parent",
        VALUES(sql_text(project->name)));
    while (query_next(&query)) {
        struct commit *commit = graph_commit(project->arena, &project->graph, query_text(&query, 0));
        if ((size_t)query_integer(&query, 1) != commit->parents.count) continue;
        const struct commit *parent = graph_commit(project->arena, &project->graph, query_text(&query, 2));
        strings_push(project->arena, &commit->parents, parent->id);
    }
    return query_end(&query, project->err);
}

/* Keys count up from 1, and none is ever removed. */
static bool load_metrics(struct project *project) {
    struct arena *arena = project->arena;
    *ARENA_PUSH(arena, project->metrics, project->metric_count) = (struct metric){.name = "status"};
    struct query query =
        query_start(project->store, "SELECT name, unit, higher_is_better FROM metrics ORDER BY key", NULL);
    while (query_next(&query))
        *ARENA_PUSH(arena, project->metrics, project->metric_count) =
            (struct metric){.name = query_copy(arena, &query, 0),
                            .unit = query_copy(arena, &query, 1),
                            .higher_is_better = query_integer(&query, 2)};
    return query_end(&query, project->err);
}

bool project_load(struct project *project, struct store *store, struct arena *arena, const char *name,
                  struct error *err) {
    *project = (struct project){store, arena, err, .name = name};
    if (!project_load_renames(project) || !load_trunk_name(project) || !load_runs(project) || !load_parents(project) ||
        !load_metrics(project) ||
        !store_records(store, arena, &project->triage, &project->triage_count, RECORD_TRIAGE, name, err))
        return false;
    graph_finish(arena, &project->graph);
    return true;
}
