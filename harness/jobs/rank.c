/* bench-run rank: the variants of each group against each other. Like a comparison, it is not stored. */
#include "base/clock.h"
#include "harness/jobs/parts.h"
#include "harness/measure/group.h"
#include "harness/measure/result.h"

#include <math.h>
#include <stdlib.h>

struct ranking_job {
    struct revision revision;
    struct run *run;
    size_t waiting; /* the variants that are still to be ranked */
};

static bool build_variants(struct arena *scratch, struct variant_group *group, struct session *session,
                           const struct task *tasks, struct error *err) {
    for (size_t i = 0; i < group->count; i++) {
        struct variant *variant = &group->variants[i];
        variant->result = result_begin(group->arena, tasks[i].bench);
        variant->result.threshold = session_threshold(session, tasks[i].bench);
        group->threshold = fmin(group->threshold, variant->result.threshold);
        if (!tasks_prebuild(session, tasks, group->count, i, err)) return false;
        if (!task_build(scratch, &variant->subject, session, &tasks[i], err) &&
            !result_absorb(group->arena, &variant->result, err))
            return false;
    }
    return true;
}

/* Each variant brings --time to its group. Under --budget it brings an equal part of what is left instead, so what one
 * group does not use goes to the later ones. */
static void allot_time(const struct ranking_job *own, struct variant_group *group) {
    const struct run_budget *budget = &own->run->budget;
    double each = own->revision.session->job.time;
    if (budget->seconds > 0) each = fmax(0, budget->seconds - budget->used) / (double)own->waiting;
    if (budget->time > 0) each = fmin(each, budget->time);
    group->seconds = each * (double)group->count;
    group->pair_seconds = budget->seconds > 0 && budget->time <= 0 ? group->seconds : own->revision.session->job.time;
    group->pair_seconds = fmin(group->pair_seconds, group->seconds);
}

/* Shown as one step of the progress. */
static bool measure_group(struct ranking_job *own, struct variant_group *group, struct error *err) {
    struct progress *progress = &own->revision.session->progress;
    double start = clock_now();
    allot_time(own, group);
    progress_begin_case(progress, group->name);
    progress_enter(progress, PHASE_MEASURING);
    progress_doing(progress, "ranking");
    bool ok = group_rank(group, err);
    progress_end_case(progress);
    own->run->budget.used += clock_now() - start;
    own->waiting -= group->count;
    return ok;
}

static int best_first(const void *left, const void *right) {
    return case_rank_order(left, right);
}

static void add_results(struct ranking_job *own, const struct variant_group *group) {
    struct run *run = own->run;
    struct event_sink *events = own->revision.session->events;
    struct event table = {EVENT_TABLE, .text = "over the best", .has_ranks = true};
    for (struct variant *variant = group->variants; variant < group->variants + group->count; variant++) {
        result_finish(group->arena, &variant->result, &variant->subject);
        set_up_add_cost(group->arena, &variant->result, variant->subject.set_up_cost);
        *ARENA_PUSH(group->arena, run->cases, run->case_count) = variant->result;
        strings_push(group->arena, &table.ids, variant->result.id);
        table.has_flops |= case_metric(&variant->result, "gflops") != NULL;
        table.has_bytes |= case_metric(&variant->result, "bandwidth") != NULL;
    }
    struct case_result *added = run->cases + run->case_count - group->count;
    qsort(added, group->count, sizeof *added, best_first);
    event_printf(events, EVENT_TEXT, "%s%s: %zu variant%s", added == run->cases ? "" : "\n", group->name, group->count,
                 group->count == 1 ? "" : "s");
    event_emit(events, table);
    for (size_t i = 0; i < group->count; i++) event_emit(events, (struct event){EVENT_CASE, .result = &added[i]});
}

static bool rank_group(struct ranking_job *own, const struct task_group *tasks, struct error *err) {
    SCRATCH_ARENA(scratch);
    struct session *session = own->revision.session;
    struct variant_group group = {
        .arena = own->revision.arena,
        .name = tasks->name,
        .variants = arena_alloc(&scratch, tasks->count, sizeof *group.variants),
        .count = tasks->count,
        .lab = &session->lab,
        .threshold = INFINITY,
        .measure_same_code = session->job.measure_same_code,
    };
    if (!build_variants(&scratch, &group, session, tasks->tasks, err) || !measure_group(own, &group, err)) return false;
    add_results(own, &group);
    return true;
}

/* A run has all of a group's cases or none, so an earlier try has ranked the group if it has done the first. */
static bool is_done(const struct task_group *group) {
    return group->tasks->is_done;
}

static void plan(struct ranking_job *own, const struct task_group *groups, size_t count) {
    struct session *session = own->revision.session;
    size_t variants = 0, steps = 0;
    for (const struct task_group *group = groups; group < groups + count; group++) {
        variants += group->count;
        own->waiting += is_done(group) ? 0 : group->count;
        steps += is_done(group) ? 0 : group->count + 1;
    }
    own->run->partial |= own->waiting < own->revision.task_count;
    if (variants < own->revision.task_count)
        event_printf(session->events, EVENT_WARNING, "note: left out %zu of %zu cases, which lack what --over names",
                     own->revision.task_count - variants, own->revision.task_count);
    if (variants == count)
        event_printf(session->events, EVENT_WARNING,
                     "warning: no group has two variants; name the parameters in which they differ with --over");
    progress_plan(&session->progress, "", steps, 0, 0);
}

bool run_ranking(struct arena *arena, struct outcome *outcome, struct session *session, struct error *err) {
    struct ranking_job *own = arena_alloc(arena, 1, sizeof *own);
    struct task_group *groups = NULL;
    size_t count = 0;
    if (!revision_open(&own->revision, arena, session, session->job.suites, NULL, err) ||
        !(own->revision.task_count || fail_no_match(session->job.filters, err)) ||
        !rank_groups(&groups, &count, &own->revision, err))
        return false;
    own->run = run_begin(&own->revision);
    plan(own, groups, count);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) ok = is_done(&groups[i]) || rank_group(own, &groups[i], err);
    own->run->interrupted = !ok;
    run_take_times(own->run, session);
    return run_record(outcome, own->run, &own->revision, ok ? err : ERROR_IGNORED) && ok;
}
