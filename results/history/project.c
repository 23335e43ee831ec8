#include "results/history/project.h"

#include <inttypes.h>
#include <stdlib.h>

const char *project_text(struct project *project, struct arena *arena, int64_t tag) {
    const char *text = NULL;
    project->failed = project->failed || !store_text(project->store, arena, &text, tag, project->err);
    return text;
}

json_t *project_parse(struct project *project, struct arena *arena, const char *text) {
    json_t *value = NULL;
    if (text && !json_parse(arena, &value, text, strlen(text), store_path(project->store), project->err))
        project->failed = true;
    return value;
}

json_t *project_json(struct project *project, struct arena *arena, int64_t tag) {
    return project_parse(project, arena, project_text(project, arena, tag));
}

const char *project_run_text(struct project *project, struct arena *arena, const struct run_row *run) {
    const char *text = NULL;
    project->failed = project->failed || !store_run_text(project->store, arena, &text, run->id, project->err);
    return project->failed ? NULL : text;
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

bool run_has_any(const struct run_row *run, struct strings suites) {
    for (size_t i = 0; i < suites.count; i++)
        if (map_get(run->suites, suites.items[i])) return true;
    return false;
}

static int by_name(const void *left, const void *right) {
    return strcmp(((const struct machine *)left)->name, ((const struct machine *)right)->name);
}

static bool load_machines(struct project *project, struct map *by_stored_name) {
    struct strings names;
    if (!store_machine_names(project->store, project->arena, &names, project->name, project->err)) return false;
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

static void note_seen(struct commit *commit, double started) {
    if (started && (!commit->seen || started < commit->seen)) commit->seen = started;
}

static void note_claim(struct project *project, struct commit *commit, const struct stored_run *run) {
    if (run->merge_base && (!run->trunk || project_tracks(project, run->trunk))) {
        commit->merge_base = graph_commit(project->arena, &project->graph, run->merge_base);
        commit->merge_base->claim = CLAIM_TRACKED;
        note_seen(commit->merge_base, run->started);
    } else if (run->branch && project_tracks(project, run->branch)) {
        commit->claim = CLAIM_TRACKED;
    } else if (!run->branch && !run->merge_base && !commit->claim) {
        commit->claim = CLAIM_UNNAMED;
    }
}

/* Where runs disagree about a commit, the first to start and to know is believed. */
static struct commit *note_commit(struct project *project, const struct stored_run *run) {
    struct commit *commit = graph_commit(project->arena, &project->graph, run->commit);
    if (!commit->subject && run->subject) commit->subject = arena_strdup(project->arena, run->subject);
    if (!commit->author && run->author) commit->author = arena_strdup(project->arena, run->author);
    if (!commit->time) commit->time = run->committed;
    if (!commit->depth) commit->depth = run->depth;
    note_seen(commit, run->started);
    note_claim(project, commit, run);
    bool is_official = !project->repository || commit->claim == CLAIM_TRACKED;
    if (run->repository && is_official && !(project->repository && text_equal(run->repository, project->repository)))
        project->repository = arena_strdup(project->arena, run->repository);
    return commit;
}

static const struct map *find_suites(struct project *project, struct map *known, int64_t tag) {
    char name[sizeof "ffffffffffffffff"];
    snprintf(name, sizeof name, "%" PRIx64, (uint64_t)tag);
    struct map *suites = map_get(known, name);
    if (suites) return suites;
    map_put(project->arena, known, name, suites = arena_alloc(project->arena, 1, sizeof *suites));
    const char *text = project_text(project, project->arena, tag);
    struct strings names = strings_split(project->arena, text ? text : "", "\n");
    for (size_t i = 0; i < names.count; i++) map_put(project->arena, suites, names.items[i], suites);
    return suites;
}

struct project_loader {
    struct project *project;
    struct map machines, suites; /* by stored name, and by tag */
};

static void add_run(void *context, const struct stored_run *run) {
    struct project_loader *loader = context;
    struct project *project = loader->project;
    struct machine *machine = map_get(&loader->machines, run->machine);
    *ARENA_PUSH(project->arena, machine->runs, machine->run_count) = (struct run_row){
        .key = run->key,
        .id = arena_strdup(project->arena, run->id),
        .branch = run->branch ? arena_strdup(project->arena, run->branch) : NULL,
        .commit = run->commit ? note_commit(project, run) : NULL,
        .started = run->started,
        .dirty = run->dirty,
        .partial = run->partial,
        .environment = run->environment,
        .hardware = run->hardware,
        .suites = find_suites(project, &loader->suites, run->suites),
    };
}

static void add_parent(void *context, const char *id, size_t position, const char *parent) {
    struct project *project = context;
    struct commit *commit = graph_commit(project->arena, &project->graph, id);
    if (position == commit->parents.count)
        strings_push(project->arena, &commit->parents, graph_commit(project->arena, &project->graph, parent)->id);
}

bool project_load(struct project *project, struct store *store, struct arena *arena, const char *name,
                  struct error *err) {
    struct project_loader loader = {.project = project};
    *project = (struct project){store, arena, err, .name = name};
    if (!project_load_renames(project) || !store_trunk_name(store, arena, &project->trunk, name, err) ||
        !load_machines(project, &loader.machines) || !store_each_run(store, name, add_run, &loader, err) ||
        project->failed || !store_each_parent(store, name, add_parent, project, err) ||
        !store_metrics(store, arena, &project->metrics, &project->metric_count, err) ||
        !store_records(store, arena, &project->triage, &project->triage_count, RECORD_TRIAGE, name, err))
        return false;
    graph_finish(arena, &project->graph);
    return true;
}
