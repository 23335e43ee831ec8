/* Runs that are stored: each case is paired with its anchor, the last build that this machine accepted. */
#include "harness/jobs/parts.h"

#include "harness/measure/result.h"
#include "results/verdict/verdict.h"

/* A false change also moves the anchor, so even a small suite is held to the standard of one this large. */
enum { LEAST_FAMILY = 20 };
/* Of the time, where a change would have to be tried against the previous build too. */
static const double ANCHOR_SHARE = 0.65;

struct anchored_run {
    const struct revision *revision;
    const char *folder;
    struct commit_line line;
    const char *why_fixed; /* why this revision moves no anchor, or NULL */
    struct error unread;   /* the last list that could not be read */
};

struct anchored_case {
    const struct anchored_run *run;
    struct measurement *measurement;
    struct kept_build build;
    struct anchor_plan plan;
    bool anchor_failed;
};

struct kept_build anchored_describe(struct arena *arena, const struct revision *revision,
                                    const struct subject *subject) {
    const struct program *program = &subject->bundle.program;
    return (struct kept_build){revision->commit.id,
                               subject->workload.hex,
                               subject->identity.hex,
                               outside_suite_hash(arena, revision->session, subject->bench),
                               .depth = (int)revision->commit.depth,
                               .kind = program->kind->name,
                               .symbol = program->symbol,
                               .symbol_is_default = program->symbol_is_default,
                               .env = program->env,
                               .facts = subject->bundle.facts};
}

static bool is_same_code(const struct anchored_case *own, const struct kept_build *kept) {
    return !own->run->revision->session->job.measure_same_code && text_equal(own->build.identity, kept->identity);
}

static bool pair_with(const struct anchored_case *own, struct comparison *comparison, const struct kept_build *kept,
                      double share, struct error *err) {
    const struct revision *revision = own->run->revision;
    struct measurement *measurement = own->measurement;
    const struct bench_case *bench = measurement->subject->bench;
    struct program program = {kind_find(all_kinds, kept->kind), kept->symbol, kept->symbol_is_default,
                              .folder = bench->suite->folder, .env = kept->env};
    struct bundle bundle =
        bundle_open(&measurement->scratch, anchors_bundle_folder(&measurement->scratch, own->run->folder, kept),
                    kept->facts, program);
    if (!program.kind || !bundle_check_files(&bundle, err)) {
        if (program.kind && !error_ends_one_case(err)) return false;
        *comparison = comparison_refused("the files of the earlier build are gone");
        return measure_unpaired(measurement, share, err);
    }
    struct function function = measurement->subject->function;
    struct builder builder = measurement->subject->builder;
    function.kind = program.kind;
    builder.function = &function;
    struct other_side other = {
        .program = &bundle.program,
        .name = kept->identity,
        .standard = {session_threshold(revision->session, bench),
                     .cases_in_family = revision->task_count > LEAST_FAMILY ? revision->task_count : LEAST_FAMILY},
    };
    return build_glue(&builder, &bundle.program.glue, err) &&
           measure_against(measurement, comparison, &other, share, err);
}

/* Compares with one kept build, by identity if that suffices. */
static bool compare_with(const struct anchored_case *own, struct comparison *comparison, const struct kept_build *kept,
                         double share, struct error *err) {
    const struct session *session = own->run->revision->session;
    struct measurement *measurement = own->measurement;
    bool is_same = is_same_code(own, kept);
    if (is_same) *comparison = comparison_of_same_code(session_threshold(session, measurement->subject->bench));
    if (is_same ? !measure_unchanged(measurement, share, err) : !pair_with(own, comparison, kept, share, err))
        return false;
    comparison->base_commit = arena_strdup(measurement->arena, kept->commit);
    comparison->base_artifact = arena_strdup(measurement->arena, kept->facts.artifact.hash);
    return true;
}

/* A change that the previous build has too came before this commit, in steps too small or too noisy to call. */
static bool attribute(const struct anchored_case *own, struct anchor_plan plan, const struct comparison *whole,
                      double share, struct error *err) {
    struct measurement *measurement = own->measurement;
    struct attribution *attribution = &measurement->result->attribution;
    struct comparison step = *whole;
    if (!text_equal(plan.previous->identity, plan.anchor->identity) &&
        !compare_with(own, &step, plan.previous, share, err))
        return false;
    const struct kept_build *from = anchor_attribute(&attribution->kind, plan, whole, &step, own->build.suite);
    attribution->from = arena_strdup(measurement->arena, from->commit);
    result_add_diff(measurement->arena, measurement->result, measurement->subject,
                    anchors_bundle_folder(&measurement->scratch, own->run->folder, from), from->facts.artifact.hash);
    return true;
}

static bool compare(struct anchored_case *own, double share, struct error *err) {
    struct measurement *measurement = own->measurement;
    struct anchor_plan plan = own->plan;
    struct comparison comparison;
    bool as_previous = is_same_code(own, plan.previous),
         has_two = !text_equal(plan.previous->identity, plan.anchor->identity);
    const struct kept_build *base = as_previous && has_two && plan.previous->is_settled ? plan.previous : plan.anchor;
    bool may_need_both = has_two && !as_previous && !is_same_code(own, base);
    if (!compare_with(own, &comparison, base, may_need_both ? share * ANCHOR_SHARE : share, err)) return false;
    own->anchor_failed = comparison.verdict == VERDICT_INCOMPARABLE && measurement->result->metric_count;
    if (own->anchor_failed && has_two) {
        strings_push_once(measurement->arena, &measurement->result->notes,
                          arena_printf(measurement->arena, "its anchor, of %.12s, could not be run: %s", base->commit,
                                       comparison.reason));
        plan.anchor = plan.previous;
        if (!compare_with(own, &comparison, plan.previous, share, err)) return false;
    }
    comparison.same_code |= as_previous;
    measurement_set_comparison(measurement, comparison);
    return !verdict_is_change(comparison.verdict) || attribute(own, plan, &comparison, share, err);
}

/* `unread` is why the list could not be read, or NULL. */
static bool measure_without_anchor(const struct anchored_case *own, const struct error *unread, double share,
                                   struct error *err) {
    struct measurement *measurement = own->measurement;
    struct arena *arena = measurement->arena;
    if (!measure_unpaired(measurement, share, err)) return false;
    if (unread)
        measurement_set_comparison(measurement, comparison_refused(error_message(arena, unread)));
    else if (!measurement->result->emulated && measurement->result->metric_count)
        measurement->result->unanchored =
            arena_printf(arena, "%s; %s",
                         own->plan.was_edited ? WORKLOAD_EDITED : "no earlier commit's build is kept on this machine",
                         own->run->why_fixed ? own->run->why_fixed : "this build is now the anchor");
    return true;
}

static bool measure(void *context, struct measurement *measurement, double share, struct anchor_move **move,
                    struct error *err) {
    struct anchored_run *run = context;
    const struct session *session = run->revision->session;
    const struct case_result *result = measurement->result;
    struct arena *scratch = &measurement->scratch;
    struct anchored_case own = {run, measurement,
                                .build = anchored_describe(scratch, run->revision, measurement->subject)};
    const char *file = session_anchors_file(scratch, session, result->id);
    struct kept_builds kept;
    bool is_read = anchors_read(scratch, &kept, run->folder, file, &run->unread);
    own.plan = anchor_plan_for(&run->line, kept, own.build.workload);
    if (!(own.plan.anchor ? compare(&own, share, err)
                          : measure_without_anchor(&own, is_read ? NULL : &run->unread, share, err)))
        return false;
    if (run->why_fixed || result->emulated || !result->metric_count || !(is_read || kept.is_damaged)) return true;
    *move = arena_alloc(scratch, 1, sizeof **move);
    **move =
        anchor_move_for(own.plan, own.build, result->comparison ? result->comparison->verdict : VERDICT_INCOMPARABLE,
                        own.anchor_failed);
    (*move)->file = file;
    return anchors_add_bundle(run->folder, &measurement->subject->bundle, err);
}

static void trim(const struct session *session, const char *folder) {
    struct error err;
    if (folder && !anchors_trim(folder, &err))
        event_printf(session->events, EVENT_WARNING, "warning: old anchors were not removed: %s", err.cause);
}

bool anchored_measure(struct outcome *outcome, const struct revision *revision, bool tracked, struct error *err) {
    struct arena *arena = revision->arena;
    const struct session *session = revision->session;
    if (!revision->commit.id || session->lab.chosen_engine)
        return run_measure(outcome, run_begin(revision), revision, (struct method){0}, err);

    struct strings ids;
    /* A branch that has merged the tracked one is not to blame for the changes that came with it. */
    const char *order = tracked ? "--first-parent" : "--topo-order";
    if (!git_lines(arena, &ids, session->root, STRINGS(arena, "rev-list", order, revision->commit.id, "--"), err))
        return false;
    struct anchored_run run = {revision, session_anchors(arena, session),
                               .line = commit_line_of(arena, ids, revision->commit.dirty)};
    if (!tracked) run.why_fixed = "only a commit of the tracked branch (--branch) can become the anchor";
    if (revision->commit.dirty) run.why_fixed = "a tree with uncommitted edits cannot become the anchor";
    SCRATCH_ARENA(hold);
    if (!(run.why_fixed || anchors_hold(&hold, run.folder, err)) ||
        !run_measure(outcome, run_begin(revision), revision, (struct method){"vs anchor", measure, &run}, err))
        return false;
    arena_free(&hold);
    if (run.unread.kind) {
        *err = run.unread;
        return fail_context(err, "a case was compared with nothing, as its anchors could not be read");
    }
    if (!run.why_fixed) trim(session, run.folder);
    if (!run.why_fixed) trim(session, session->host.destination.shared_anchors);
    return true;
}
