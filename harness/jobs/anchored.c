#include "harness/jobs/anchored.h"

#include "harness/anchors/kept_builds.h"
#include "harness/jobs/outside.h"
#include "harness/measure/result.h"
#include "harness/suite/kind.h"

/* A false change also moves the anchor, so even a small suite is held to the standard of one this large. */
enum { LEAST_RIVALS = 20 };
/* Of the time, where a change would have to be tried against the previous build too. */
static const double ANCHOR_SHARE = 0.65;

struct anchoring {
    const struct revision *revision;
    struct strings line;  /* the commit and its ancestors, nearest first */
    struct map places;    /* a commit -> its item in `line` */
    const char *no_marks; /* why this revision leaves none, or NULL */
    const char *shared;   /* see struct errand */
    bool wrote;
};

/* The marks on the way to this commit, for one case. */
struct lineage {
    struct marks marks;
    const struct mark *anchor, *previous;
    const struct mark *edited; /* a nearer one of another workload */
    const char *suite;         /* as a mark of this build would have it */
};

/* Commits back from this one, or SIZE_MAX for a mark on another line. */
static size_t distance(const struct anchoring *anchoring, const struct mark *mark) {
    const char **place = mark ? map_get(&anchoring->places, mark->commit) : NULL;
    return place ? (size_t)(place - anchoring->line.items) : SIZE_MAX;
}

static void keep_nearer(const struct anchoring *anchoring, const struct mark **best, const struct mark *mark) {
    if (distance(anchoring, mark) < distance(anchoring, *best)) *best = mark;
}

/* A commit that is measured again is judged as it was the first time: a retry must not make a regression pass. */
static struct lineage find_lineage(const struct anchoring *anchoring, struct measurement *measurement) {
    const struct run_options *options = &anchoring->revision->session->options;
    const struct subject *subject = measurement->subject;
    struct lineage lineage = {.marks = marks_load(&measurement->scratch, anchoring->revision->session->anchors,
                                                  options->project, options->machine, subject->bench->id)};
    lineage.suite = outside_suite_hash(&measurement->scratch, anchoring->revision->session, subject->bench);
    const struct mark *itself = NULL;
    for (const struct mark *mark = lineage.marks.items; mark && mark < lineage.marks.items + lineage.marks.count;
         mark++) {
        bool fits =
            comparability_of((struct workload){.hash = mark->workload}, subject_workload(subject)) == COMPARABLE;
        if (distance(anchoring, mark) == 0 && !anchoring->revision->commit.dirty) {
            itself = fits && mark->is_anchor ? mark : NULL;
            continue;
        }
        keep_nearer(anchoring, fits ? &lineage.previous : &lineage.edited, mark);
        if (fits && mark->is_anchor) keep_nearer(anchoring, &lineage.anchor, mark);
    }
    if (!lineage.anchor || !lineage.previous ||
        distance(anchoring, lineage.edited) < distance(anchoring, lineage.previous))
        lineage.anchor = lineage.previous = itself;
    return lineage;
}

static bool pair_with(const struct anchoring *anchoring, struct measurement *measurement, struct comparison *comparison,
                      const struct lineage *lineage, const struct mark *mark, double share, struct error *err) {
    const struct revision *revision = anchoring->revision;
    const struct bench_case *bench = measurement->subject->bench;
    struct program program;
    struct function function = measurement->subject->function;
    struct builder builder = measurement->subject->builder;
    builder.function = &function;
    struct other_side other = {
        .program = &program,
        .threshold = session_threshold(revision->session, bench),
        .cases_in_family = revision->task_count > LEAST_RIVALS ? revision->task_count : LEAST_RIVALS,
    };
    if (!mark_program(&measurement->scratch, &program, &lineage->marks, mark, bench->suite->folder)) {
        *comparison = comparison_refused("the files of the earlier build are gone");
        return measurement->result->metric_count || measure_alone(measurement, share, err);
    }
    function.kind = program.kind;
    return build_glue(&builder, &program.glue, err) && measure_against(measurement, comparison, &other, share, err);
}

/* A change that the previous build shows too came before this commit, in steps too small or too noisy to call.
 * One that came with an edit of a suite outside the repository may not be any commit's doing. */
static bool attribute(const struct anchoring *anchoring, struct measurement *measurement, struct comparison *comparison,
                      const struct lineage *lineage, double share, struct error *err) {
    struct comparison step = {.verdict = comparison->same_code ? VERDICT_SAME : comparison->verdict};
    bool must_try = !comparison->same_code && !text_equal(lineage->previous->identity, lineage->anchor->identity);
    if (must_try && !pair_with(anchoring, measurement, &step, lineage, lineage->previous, share, err)) return false;
    bool is_step = step.verdict == comparison->verdict;
    const struct mark *from = is_step ? lineage->previous : lineage->anchor;
    enum attribution_kind kind = !is_step                                  ? ATTRIBUTED_DRIFT
                                 : text_equal(from->suite, lineage->suite) ? ATTRIBUTED_STEP
                                                                           : ATTRIBUTED_SUITE;
    measurement->result->attribution = (struct attribution){kind, arena_strdup(measurement->arena, from->commit)};
    result_add_diff(measurement->arena, measurement->result, measurement->subject,
                    mark_folder(&measurement->scratch, &lineage->marks, from), mark_artifact(from));
    return true;
}

static bool measure_unpaired(const struct anchoring *anchoring, struct measurement *measurement, double share,
                             struct error *err) {
    const struct run_options *options = &anchoring->revision->session->options;
    return measure_alone(measurement, share * options->unpaired_time / options->time, err);
}

static bool compare(const struct anchoring *anchoring, struct measurement *measurement, const struct lineage *lineage,
                    double share, struct error *err) {
    const struct session *session = anchoring->revision->session;
    const struct mark *anchor = lineage->anchor, *previous = lineage->previous, *base = anchor;
    const char *identity = session->options.measure_same_code ? "" : measurement->subject->identity.hex;
    bool as_previous = text_equal(identity, previous->identity);
    struct comparison comparison = comparison_of_same_code(session_threshold(session, measurement->subject->bench));
    if (text_equal(identity, anchor->identity) || (as_previous && previous->is_settled)) {
        if (!text_equal(identity, anchor->identity)) base = previous;
        if (!measure_unpaired(anchoring, measurement, share, err)) return false;
    } else {
        bool one_suffices = as_previous || text_equal(previous->identity, anchor->identity);
        double first_share = one_suffices ? share : share * ANCHOR_SHARE;
        if (!pair_with(anchoring, measurement, &comparison, lineage, anchor, first_share, err)) return false;
        comparison.same_code = as_previous;
        if (verdict_is_change(comparison.verdict) &&
            !attribute(anchoring, measurement, &comparison, lineage, share, err))
            return false;
    }
    comparison.base_commit = arena_strdup(measurement->arena, base->commit);
    comparison.base_artifact = arena_strdup(measurement->arena, mark_artifact(base));
    measurement_set_comparison(measurement, comparison);
    return true;
}

static bool leave_mark(struct anchoring *anchoring, struct measurement *measurement, const struct lineage *lineage,
                       struct error *err) {
    const struct comparison *comparison = measurement->result->comparison;
    const struct subject *subject = measurement->subject;
    enum verdict verdict = comparison ? comparison->verdict : VERDICT_INCOMPARABLE;
    struct mark mark = {anchoring->line.items[0], subject->workload.hex, subject->identity.hex, .suite = lineage->suite,
                        .depth = anchoring->revision->commit.depth};
    mark.is_anchor =
        (verdict != VERDICT_SAME && verdict != VERDICT_INCONCLUSIVE) || distance(anchoring, lineage->anchor) == 0;
    mark.is_settled = mark.is_anchor || verdict == VERDICT_SAME;
    anchoring->wrote = true;
    return marks_add(&measurement->scratch, &lineage->marks, mark, lineage->anchor, subject, err) &&
           (!anchoring->shared || marks_share(anchoring->shared, &lineage->marks, mark, lineage->anchor, subject, err));
}

static bool measure(void *context, struct measurement *measurement, double share, struct error *err) {
    struct anchoring *anchoring = context;
    struct lineage lineage = find_lineage(anchoring, measurement);
    if (!(lineage.anchor ? compare(anchoring, measurement, &lineage, share, err)
                         : measure_unpaired(anchoring, measurement, share, err)))
        return false;
    if (measurement->result->emulated) return true;
    if (!lineage.anchor)
        measurement->result->unanchored =
            arena_printf(measurement->arena, "%s; %s",
                         lineage.edited ? WORKLOAD_EDITED : "no earlier commit's build is kept on this machine",
                         anchoring->no_marks ? anchoring->no_marks : "this build is now the anchor");
    return anchoring->no_marks || leave_mark(anchoring, measurement, &lineage, err);
}

bool anchored_measure(struct run *run, const struct revision *revision, bool tracked, struct error *err) {
    struct arena *arena = revision->arena;
    const struct session *session = revision->session;
    if (!revision->commit.id || session->lab.chosen_engine) return run_measure(run, revision, NULL, err);
    struct anchoring anchoring = {.revision = revision};
    if (session->options.errand) anchoring.shared = session->options.errand->shared_anchors;
    struct command_result result;
    /* A branch that has merged the tracked one is not to blame for the changes that came with it. */
    const char *order = tracked ? "--first-parent" : "--topo-order";
    if (!git_run(arena, &result, session->root, STRINGS(arena, "rev-list", order, revision->commit.id, "--"), err))
        return false;
    anchoring.line = strings_split(arena, result.output, "\n");
    for (size_t i = 0; i < anchoring.line.count; i++)
        map_put(arena, &anchoring.places, anchoring.line.items[i], &anchoring.line.items[i]);
    if (!tracked) anchoring.no_marks = "only a commit of the tracked branch (--branch) can become the anchor";
    if (revision->commit.dirty) anchoring.no_marks = "a tree with uncommitted edits cannot become the anchor";
    return run_measure(run, revision, &(struct method){"vs anchor", measure, &anchoring}, err) &&
           (!anchoring.wrote ||
            (marks_sweep(session->anchors, err) && (!anchoring.shared || marks_sweep_shared(anchoring.shared, err))));
}

/* Where the repository has no branch of the usual names, as in many a CI checkout, whatever is measured is tracked. */
static bool is_tracked(const struct revision *revision, bool *tracked, struct error *err) {
    struct arena *arena = revision->arena;
    const char *root = revision->tree.root, *named = revision->session->options.branch;
    const char *usual = root && !named ? git_branch(arena, root, "refs/remotes/origin/HEAD") : NULL;
    struct strings names = named || usual ? STRINGS(arena, named ? named : usual) : STRINGS(arena, "main", "master");
    bool exists = false;
    *tracked = false;
    for (size_t i = 0; revision->commit.id && i < names.count && !exists; i++) {
        static const char *const homes[] = {"refs/heads", "refs/remotes/origin"};
        for (size_t j = 0; j < ARRAY_LEN(homes); j++) {
            const char *tip = NULL;
            struct error no;
            if (!git_resolve(arena, &tip, root, path_join(arena, homes[j], names.items[i]), &no)) continue;
            exists = true;
            *tracked |= git_run(arena, NULL, root,
                                STRINGS(arena, "merge-base", "--is-ancestor", revision->commit.id, tip), &no);
        }
    }
    *tracked |= !exists;
    return exists || !named || fail(err, ERR_INPUT, "--branch: there is no branch %s", named);
}

bool anchored_run_working_tree(struct session *session, struct error *err) {
    struct revision revision;
    struct run run = {0};
    bool tracked = false;
    if (!session_take_turn(session, err)) return false;
    bool ok = revision_open(&revision, session->arena, session, session->suites, NULL, err) &&
              (revision.task_count || fail_no_match(session->options.filters, err)) &&
              is_tracked(&revision, &tracked, err);
    if (ok) progress_plan(&session->progress, "", revision.task_count, 0, session->options.time);
    ok = ok && anchored_measure(&run, &revision, tracked, err);
    session_end_turn(session);
    return run_report(session, &run, ok, err);
}
