/* Bringing the stored findings up to date with the runs and records. */
#include "results/changes/analysis.h"

#include "base/clock.h"
#include "results/store/tag.h"

/* Other writers get a turn this often. */
static const double LONGEST_TRANSACTION = 5;

/* What a line was when it was last analysed. */
struct analysed {
    int64_t key;
    int64_t *runs;
    size_t run_count;
    json_t *renamed;
};

struct update {
    const struct line *line;
    struct arena *arena;
    struct analysed old;
    struct span dirty; /* places; `to` is not included */
    struct span runs;  /* of the line, that are new or have moved; likewise */
    bool lost_runs;    /* some have left their places, and may have held any case */
    bool is_news;      /* not merely old runs under a new name */
};

static bool load_analysed(struct update *update, bool loose) {
    struct project *project = update->line->project;
    const struct sql_value *name =
        VALUES(sql_text(project->name), sql_text(update->line->machine->name), sql_integer(loose));
    struct analysed *old = &update->old;
    if (!sql_run(project->store, NULL, "INSERT OR IGNORE INTO analyses (project, machine, loose) VALUES (?, ?, ?)",
                 name, project->err))
        return false;
    struct query query =
        query_start(project->store,
                    "SELECT key, runs, renamed FROM analyses WHERE project = ? AND machine = ? AND loose = ?", name);
    if (query_next(&query)) {
        size_t length = 0;
        const void *runs = query_blob(&query, 1, &length);
        old->key = query_integer(&query, 0);
        old->run_count = length / sizeof *old->runs;
        old->runs = arena_alloc(update->arena, old->run_count, sizeof *old->runs);
        if (runs) memcpy(old->runs, runs, old->run_count * sizeof *old->runs);
        json_t *renamed = query_text(&query, 2) ? json_loads(query_text(&query, 2), 0, NULL) : NULL;
        old->renamed = json_own(update->arena, renamed ? renamed : json_object());
    }
    return query_end(&query, project->err);
}

static size_t place_of_run(const struct line *line, size_t run) {
    size_t at = 0;
    while (at + 1 < line->count && line->places[at + 1].first_run <= run) at++;
    return at;
}

/* Whether every run that was in [from, to) is still on the line. */
static bool keeps_runs(const struct update *update, size_t from, size_t to) {
    const struct line *line = update->line;
    for (size_t i = from; i < to; i++)
        if ((size_t)update->old.runs[i] >= line->key_count || !line->by_key[update->old.runs[i]]) return false;
    return true;
}

/* What lies between the runs that the old and the new line start with and those that they end with. False if none. */
static bool find_dirty(struct update *update) {
    const struct line *line = update->line;
    size_t from = 0, to = line->run_count, old_to = update->old.run_count;
    while (from < to && from < old_to && line->runs[from]->key == update->old.runs[from]) from++;
    while (from < to && from < old_to && line->runs[to - 1]->key == update->old.runs[old_to - 1]) to--, old_to--;
    update->runs = (struct span){from, to};
    update->lost_runs = !keeps_runs(update, from, old_to);
    update->dirty =
        (struct span){place_of_run(line, from ? from - 1 : 0), line->count ? place_of_run(line, to) + 1 : 0};
    return from < to || from < old_to;
}

static bool is_affected(const struct update *update, const struct tracked_case *tracked) {
    const struct map *last = NULL;
    for (size_t i = update->runs.from; !update->lost_runs && i < update->runs.to; i++) {
        const struct run_row *run = update->line->runs[i];
        if (run->suites != last && (run_has_any(run, tracked->suites) || run_has_any(run, tracked->former_suites)))
            return true;
        last = run->suites;
    }
    return update->lost_runs;
}

static bool is_fresh(const struct update *update, const struct finding *finding, struct findings old) {
    const struct line *line = update->line;
    struct span span = span_of(line, finding->since, finding->place);
    bool fresh = update->is_news;
    for (size_t i = 0; i < old.count; i++) {
        const struct finding *known = &old.items[i];
        bool alike = known->metric == finding->metric && known->worse == finding->worse &&
                     (finding->metric || known->kind == finding->kind);
        if (!alike ||
            !spans_match(span, span_of(line, known->since, known->place), finding->paired || !finding->metric))
            continue;
        if (known->fresh) return true;
        fresh &= known->provisional && !finding->provisional;
    }
    return fresh;
}

static bool update_case(const struct update *update, const struct tracked_case *tracked, struct sweep *sweep) {
    struct project *project = update->line->project;
    struct arena arena = {0};
    struct findings old = {0}, new = {0};
    bool ok = findings_load(project, &arena, &old, update->old.key, tracked->id) &&
              analyse_case(sweep, &arena, &new, tracked);
    for (size_t i = 0; ok && i < old.count; i++) {
        size_t block = old.items[i].block ? line_position(update->line, old.items[i].block) : 0;
        if (block == NOWHERE || (block >= sweep->redone.from && block < sweep->redone.to))
            ok = sql_run(project->store, NULL, "DELETE FROM findings WHERE key = ?",
                         VALUES(sql_integer(old.items[i].key)), project->err);
    }
    for (size_t i = 0; ok && i < new.count; i++) {
        new.items[i].fresh = new.items[i].kind != FINDING_WELL &&is_fresh(update, &new.items[i], old);
        ok = finding_save(project, &new.items[i], update->old.key);
    }
    arena_free(&arena);
    return ok;
}

/* Stored id -> today's, for the cases that have been renamed; and likewise each suite that came with one. */
static json_t *renamed_cases(struct arena *arena, const struct machine *machine) {
    json_t *renamed = json_own(arena, json_object());
    for (size_t i = 0; i < machine->case_count; i++) {
        const struct tracked_case *tracked = &machine->cases[i];
        for (size_t j = 0; j < tracked->stored_ids.count; j++)
            if (!text_equal(tracked->id, tracked->stored_ids.items[j]))
                json_set_text(renamed, tracked->stored_ids.items[j], tracked->id);
        for (size_t j = 1; j < tracked->suites.count; j++)
            json_set_text(renamed, arena_printf(arena, "%s\n%s", tracked->suites.items[j], tracked->id), tracked->id);
    }
    return renamed;
}

/* Collects both names of each case that `one` renames and `other` does not, or not alike. */
static void note_renamed(struct arena *arena, struct map *ids, json_t *one, const json_t *other) {
    for (void *at = json_object_iter(one); at; at = json_object_iter_next(one, at)) {
        if (json_equal(json_object_iter_value(at), json_object_get(other, json_object_iter_key(at)))) continue;
        map_put(arena, ids, json_object_iter_key(at), one);
        map_put(arena, ids, json_string_value(json_object_iter_value(at)), one);
    }
}

static bool drop_lost_cases(const struct update *update) {
    struct project *project = update->line->project;
    struct strings ids;
    bool ok = sql_list(project->store, update->arena, &ids, "SELECT DISTINCT case_id FROM findings WHERE analysis = ?",
                       VALUES(sql_integer(update->old.key)), project->err);
    for (size_t i = 0; ok && i < ids.count; i++)
        ok = machine_find_case(update->line->machine, ids.items[i]) ||
             sql_run(project->store, NULL, "DELETE FROM findings WHERE analysis = ? AND case_id = ?",
                     VALUES(sql_integer(update->old.key), sql_text(ids.items[i])), project->err);
    return ok;
}

static bool save_analysed(const struct update *update, const json_t *renamed) {
    const struct line *line = update->line;
    int64_t *keys = arena_alloc(update->arena, line->run_count, sizeof *keys);
    for (size_t i = 0; i < line->run_count; i++) keys[i] = line->runs[i]->key;
    return sql_run(line->project->store, NULL, "UPDATE analyses SET runs = ?, renamed = ? WHERE key = ?",
                   VALUES(sql_blob(keys, line->run_count * sizeof *keys),
                          sql_text(canonical_json(update->arena, renamed)), sql_integer(update->old.key)),
                   line->project->err);
}

static bool has_new_run(const struct update *update, int64_t newest_analysed) {
    for (size_t i = update->runs.from; i < update->runs.to; i++)
        if (update->line->runs[i]->key > newest_analysed) return true;
    return false;
}

static bool update_line(struct line line, bool loose, int64_t newest_analysed) {
    struct project *project = line.project;
    struct machine *machine = line.machine;
    struct update update = {&line, .arena = project->arena};
    if (!load_analysed(&update, loose)) return false;
    bool moved = find_dirty(&update);
    if (!moved && (!project->rename_count || !line.count)) return true;
    if (!machine_load_cases(project, machine)) return false;
    json_t *renamed = renamed_cases(update.arena, machine);
    struct map redo = {0};
    note_renamed(update.arena, &redo, renamed, update.old.renamed);
    note_renamed(update.arena, &redo, update.old.renamed, renamed);
    if (!moved && !redo.count) return true;
    struct sweep nearby = {&line, .dirty = update.dirty}, everywhere = {&line, .dirty = {0, line.count}};
    update.is_news = has_new_run(&update, newest_analysed) || (moved && !project->rename_count);
    for (const struct tracked_case *tracked = machine->cases; tracked < machine->cases + machine->case_count;
         tracked++) {
        bool whole = map_get(&redo, tracked->id) != NULL;
        if ((whole || is_affected(&update, tracked)) && !update_case(&update, tracked, whole ? &everywhere : &nearby))
            return false;
    }
    return ((!redo.count && !update.lost_runs) || drop_lost_cases(&update)) && save_analysed(&update, renamed);
}

static bool drop_lost_machines(struct project *project) {
    struct strings names;
    bool ok =
        sql_list(project->store, project->arena, &names, "SELECT DISTINCT machine FROM analyses WHERE project = ?",
                 VALUES(sql_text(project->name)), project->err);
    for (size_t i = 0; ok && i < names.count; i++)
        ok = project_find_machine(project, names.items[i]) ||
             sql_run(project->store, NULL, "DELETE FROM analyses WHERE project = ? AND machine = ?",
                     VALUES(sql_text(project->name), sql_text(names.items[i])), project->err);
    return ok;
}

/* Leaves the project marked as stale if time runs out. The machines that were done cost little the next time. */
static bool update_project(struct store *store, struct arena *arena, const char *name, struct error *err) {
    struct project project;
    int64_t newest = 0;
    if (!project_load(&project, store, arena, name, err) || !drop_lost_machines(&project) ||
        !sql_run(store, &newest, "SELECT newest_analysed FROM projects WHERE name = ?", VALUES(sql_text(name)), err))
        return false;
    double deadline = clock_now() + LONGEST_TRANSACTION;
    int64_t written = sqlite3_total_changes64(store->db);
    for (struct machine *machine = project.machines; machine < project.machines + project.machine_count; machine++) {
        if (clock_now() > deadline && sqlite3_total_changes64(store->db) > written) return true;
        if (!update_line(line_of_trunk(&project, machine), false, newest) ||
            !update_line(line_of_loose_runs(&project, machine), true, newest))
            return false;
    }
    return sql_run(store, NULL,
                   "UPDATE projects SET analysed = edits, newest_analysed = (SELECT max(key) FROM runs) WHERE name = ?",
                   VALUES(sql_text(name)), err);
}

bool store_analyse(struct store *store, struct error *err) {
    if (sqlite3_db_readonly(store->db, "main")) return true;
    struct arena lasting = {0};
    struct strings stale;
    bool ok = sql_list(store, &lasting, &stale, "SELECT name FROM projects WHERE analysed < edits", NULL, err);
    for (size_t i = 0; ok && i < stale.count;) {
        struct arena arena = {0};
        int64_t behind = 0;
        ok = sql_begin_writing(store, err) &&
             sql_finish(store,
                        update_project(store, &arena, stale.items[i], err) &&
                            sql_run(store, &behind, "SELECT analysed < edits FROM projects WHERE name = ?",
                                    VALUES(sql_text(stale.items[i])), err),
                        err);
        arena_free(&arena);
        /* Writers that wait get their turn. */
        if (behind)
            clock_sleep(0.15);
        else
            i++;
    }
    arena_free(&lasting);
    return ok;
}
