/* Kernels that come and go while their model stays: see results/verdict/models.h. */
#include "results/changes/analysis.h"

#include "results/verdict/models.h"

/* What a kernel's stored result says of it. */
struct membership {
    const char *model; /* today's id; NULL if none called it */
    const char *kernel;
};

static struct membership membership_of(struct project *project, struct arena *arena, const struct case_entry *entry) {
    const json_t *facts = project_json(project, arena, entry->result->facts);
    const char *model = json_get_text(facts, "model");
    return (struct membership){model ? project_case_id(project, arena, model) : NULL, json_get_text(facts, "kernel")};
}

bool entry_is_replaced(const struct line *line, const struct case_entry *before, const struct case_entry *absent) {
    SCRATCH_ARENA(arena);
    struct membership member = membership_of(line->project, &arena, before);
    const struct tracked_case *model = member.model ? machine_find_case(line->machine, member.model) : NULL;
    if (!model) return false;
    size_t at = (size_t)(absent->place - line->places);
    struct entries now = entries_load(line, &arena, model, at, at + 1);
    return now.count && now.items->state == STATE_OK &&
           model_has_dropped(json_object_get(project_json(line->project, &arena, now.items->result->facts), "kernels"),
                             member.kernel);
}

static const struct case_result *find_result(const struct run *run, const char *id) {
    for (size_t i = 0; id && i < run->case_count; i++)
        if (text_equal(run->cases[i].id, id)) return &run->cases[i];
    return NULL;
}

static bool lacks_counterpart(const struct case_result *result) {
    const char *reason = result->comparison ? result->comparison->reason : NULL;
    return reason && (text_equal(reason, BASE_LACKS_CASE) || text_equal(reason, WORKLOAD_EDITED));
}

void find_replaced(const struct line *to_base, struct run *run) {
    SCRATCH_ARENA(arena);
    struct project *project = to_base->project;
    struct strings vanished = run->vanished;
    for (struct case_result *result = run->cases; result < run->cases + run->case_count; result++)
        result->replaced = model_of(result) && lacks_counterpart(result) &&
                           model_judges(find_result(run, project_case_id(project, &arena, model_of(result))));
    for (size_t i = 0; i < vanished.count; i++) {
        struct entries history =
            load_history(to_base, &arena, machine_find_case(to_base->machine, vanished.items[i]), 1);
        struct membership member = membership_of(project, &arena, &history.items[history.count - 1]);
        const struct case_result *model = find_result(run, member.model);
        /* A model that has dropped a kernel differs from the base's, even if it has its anchor's code again. */
        if (model_has_verdict(model) && model_has_dropped(model->kernels, member.kernel))
            run_replace_vanished(project->arena, run, vanished.items[i], model->id);
    }
}
