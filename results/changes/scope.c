#include "results/changes/scope.h"

#include "base/suggest.h"

static bool has_run_at(const struct machine *machine, const char *start) {
    for (const struct run_row *run = machine->runs; run < machine->runs + machine->run_count; run++)
        if (!run->dirty && text_starts(run->commit ? run->commit->id : run->id, start)) return true;
    return false;
}

static bool lacks(struct error *err, const char *what, const char *name) {
    return fail(err, ERR_INPUT, "the store has no run of the %s \"%s\"", what, name);
}

bool scope_check(const struct project *projects, size_t count, const struct change_query *query, struct error *err) {
    struct strings machines = {0};
    bool has_machine = !query->machine, has_branch = !query->branch, has_commit = !query->commit;
    if (query->project && !count) return lacks(err, "project", query->project);
    for (const struct project *project = projects; project < projects + count; project++) {
        has_machine = has_machine || project_find_machine(project, project_machine_name(project, query->machine));
        has_branch = has_branch || project_tracks(project, query->branch) || project_branch_tip(project, query->branch);
        for (size_t i = 0; i < project->machine_count; i++) {
            strings_push(project->arena, &machines, project->machines[i].name);
            has_commit = has_commit || has_run_at(&project->machines[i], query->commit);
        }
    }
    if (!has_machine) {
        lacks(err, "machine", query->machine);
        return machines.count && suggest_hint(err, query->machine, machines);
    }
    return (has_branch || lacks(err, "branch", query->branch)) && (has_commit || lacks(err, "commit", query->commit));
}
