/* A project's machines, from their last run files. web/src/machines/data.ts describes the file. */
#include "results/site/parts.h"

#include "results/runfile/read.h"

#include <math.h>
#include <stdlib.h>

/* A commit that changes no code has no measured pair, so the search for one goes back. */
enum { MOST_RUNS_SEARCHED = 50, MOST_RUNS_PARSED = 6, QUANTILES = 100, WORST_CASES = 3, DAY = 86400, DAYS_SHOWN = 90 };

struct sensitivity {
    const char *id;
    double detectable;
    bool cut_short; /* sampling ends as soon as a change is plain, so such a pair says little */
};

struct sensitivities {
    struct sensitivity **items;
    size_t count;
    struct map by_case;
};

static void note_pairs(const struct project *project, struct sensitivities *all, const struct run *file) {
    for (size_t i = 0; i < file->case_count; i++) {
        const struct comparison *pair = file->cases[i].comparison;
        if (!pair || pair->detectable <= 0) continue;
        const char *id = project_case_id(project, project->arena, file->cases[i].id);
        struct sensitivity *known = map_obtain(project->arena, &all->by_case, id, sizeof *known);
        bool cut_short = verdict_is_change(pair->verdict);
        if (!known->id) *ARENA_PUSH(project->arena, all->items, all->count) = known;
        if (!known->id || (known->cut_short && !cut_short))
            *known = (struct sensitivity){arena_strdup(project->arena, id), pair->detectable, cut_short};
    }
}

static int finest_first(const void *left, const void *right) {
    const struct sensitivity *a = *(struct sensitivity *const *)left, *b = *(struct sensitivity *const *)right;
    if (a->detectable != b->detectable) return a->detectable < b->detectable ? -1 : 1;
    return strcmp(a->id, b->id);
}

static json_t *detectable_json(struct sensitivities *all) {
    if (!all->count) return NULL;
    json_t *values = json_array(), *worst = json_array();
    size_t steps = all->count - 1 < QUANTILES ? all->count - 1 : QUANTILES;
    qsort(all->items, all->count, sizeof(struct sensitivity *), finest_first);
    for (size_t i = 0; i <= steps; i++)
        json_array_append_new(values, json_real(all->items[i ? i * (all->count - 1) / steps : 0]->detectable));
    for (size_t i = 1; i <= WORST_CASES && i <= all->count; i++)
        json_array_append_new(
            worst, json_pack("[sf]", all->items[all->count - i]->id, all->items[all->count - i]->detectable));
    return json_pack("{sIsoso}", "cases", (json_int_t)all->count, "values", values, "worst", worst);
}

static json_t *statuses_json(const struct run *file) {
    json_t *counts = json_object();
    for (size_t i = 0; i < file->case_count; i++) {
        const char *status = case_status_name(file->cases[i].status);
        json_object_set_new(counts, status, json_integer(json_integer_value(json_object_get(counts, status)) + 1));
    }
    return counts;
}

static void add_last_run(json_t *entry, const struct run_row *run, const struct run *file) {
    json_object_update_new(
        entry, json_pack("{sO*sO*s{ss sf ss* ss* ss* sb so* ss* so* so}}", "facts", file->machine_facts, "environment",
                         file->environment, "run", "id", run->id, "started", run->started, "commit",
                         run->commit ? run->commit->id : NULL, "subject", run->commit ? run->commit->subject : NULL,
                         "branch", run->branch, "dirty", run->dirty, "duration",
                         file->duration > 0 ? json_real(file->duration) : NULL, "version", file->version, "interrupted",
                         file->interrupted ? json_true() : NULL, "statuses", statuses_json(file)));
}

static bool read_runs(struct project *project, const struct machine *machine, json_t *entry) {
    struct sensitivities found = {0};
    for (size_t back = 0, parsed = 0;
         back < machine->run_count && back < MOST_RUNS_SEARCHED && parsed < MOST_RUNS_PARSED; back++) {
        SCRATCH_ARENA(arena);
        const struct run_row *run = &machine->runs[machine->run_count - 1 - back];
        const char *text = project_run_text(project, &arena, run);
        struct run file;
        if (text && back && !strstr(text, "\"detectable\"")) continue;
        if (!text || !run_parse(&arena, &file, text, strlen(text), project->err)) return false;
        note_pairs(project, &found, &file);
        if (!back) add_last_run(entry, run, &file);
        parsed++;
    }
    json_object_set_new(entry, "detectable", detectable_json(&found));
    return true;
}

static json_t *days_json(const struct machine *machine) {
    json_t *days = json_array();
    for (size_t end = machine->run_count, start = end; end && json_array_size(days) < DAYS_SHOWN; end = start) {
        double day = floor(machine->runs[end - 1].started / DAY);
        while (start && floor(machine->runs[start - 1].started / DAY) == day) start--;
        if (day > 0) json_array_append_new(days, json_pack("[II]", (json_int_t)day, (json_int_t)(end - start)));
    }
    return days;
}

json_t *machines_json(struct project *project) {
    json_t *array = json_own(project->arena, json_array());
    for (size_t i = 0; i < project->machine_count; i++) {
        const struct machine *machine = &project->machines[i];
        if (!machine->run_count) continue;
        json_t *entry = json_pack("{ssso}", "name", machine->name, "days", days_json(machine));
        json_array_append_new(array, entry);
        if (!read_runs(project, machine, entry)) return NULL;
    }
    return json_incref(array);
}
