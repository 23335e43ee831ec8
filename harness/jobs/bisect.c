#include "harness/jobs/bisect.h"

#include "harness/jobs/run.h"
#include "harness/measure/result.h"
#include "results/verdict/wording.h"

#include <math.h>

/* One wrong step sends the whole search astray, so each is held to the standard of a suite of this size. */
enum { RIVALS = 20, LARGEST_JOURNAL = 16 << 20 };

enum state { UNTRIED, GOOD, BAD, UNUSABLE };

struct candidate {
    const char *id;
    enum state state;
    struct revision revision;
    struct subject *subject; /* NULL until built */
    const char *problem;     /* why it cannot be built */
};

struct bisection {
    struct session *session;
    struct candidate *commits; /* from GOOD to BAD */
    size_t count;
    const char *case_id;
    struct comparison whole; /* BAD against GOOD */
    const char *journal_path;
    json_t *journal; /* the comparisons so far, by the two builds and the threshold */
};

static bool choose_task(struct bisection *bisection, const struct task **task, const struct revision *revision,
                        struct error *err) {
    if (!bisection->case_id && revision->missing.count)
        return fail(err, ERR_INPUT, "%.12s: %s", revision->commit.id, revision->missing.items[0]);
    if (!bisection->case_id && !revision_only_task(revision, task, err)) return false;
    if (!bisection->case_id) bisection->case_id = (*task)->bench->id;
    for (*task = revision->tasks; *task && *task < revision->tasks + revision->task_count; ++*task)
        if (text_equal((*task)->bench->id, bisection->case_id)) return true;
    return fail(err, ERR_FAILED, "%s", revision->missing.count ? revision->missing.items[0] : "it has no such case");
}

/* A commit that does not build is no error: it gets a `problem`. */
static bool build(struct bisection *bisection, struct candidate *commit, struct error *err) {
    struct session *session = bisection->session;
    const struct task *task = NULL;
    if (commit->subject || commit->problem) return true;
    struct subject *subject = arena_alloc(session->arena, 1, sizeof *subject);
    if (!revision_open(&commit->revision, session->arena, session, session->suites, commit->id, err)) return false;
    progress_plan(&session->progress, "bisect", 1, 0, session->options.time);
    progress_begin_case(&session->progress, commit->id);
    bool ok = choose_task(bisection, &task, &commit->revision, err) &&
              subject_build(session->arena, subject, &session->lab, task->origin, task->bench, err);
    progress_end_case(&session->progress);
    if (ok) commit->subject = subject;
    if (!ok) commit->problem = error_message(session->arena, err);
    return ok || error_ends_one_case(err);
}

static const char JOURNAL_ENTRY[] = "[ifffI]";

static bool recall(const struct bisection *bisection, struct comparison *comparison, const char *key) {
    int verdict = 0;
    json_int_t pairs = 0;
    if (json_unpack(json_object_get(bisection->journal, key), JOURNAL_ENTRY, &verdict, &comparison->ratio,
                    &comparison->low, &comparison->high, &pairs) != 0)
        return false;
    comparison->verdict = (enum verdict)verdict;
    comparison->pairs = (size_t)pairs;
    return verdict >= VERDICT_SAME && verdict < VERDICT_INCONCLUSIVE;
}

static bool remember(const struct bisection *bisection, const struct comparison *comparison, const char *key,
                     struct error *err) {
    struct arena *arena = bisection->session->arena;
    json_object_set_new(bisection->journal, key,
                        json_pack(JOURNAL_ENTRY, (int)comparison->verdict, comparison->ratio, comparison->low,
                                  comparison->high, (json_int_t)comparison->pairs));
    const char *text = json_format(arena, bisection->journal);
    return folder_make(path_parent(arena, bisection->journal_path), err) &&
           file_write(bisection->journal_path, text, strlen(text), err);
}

static bool measure(struct session *session, struct comparison *comparison, const struct candidate *base,
                    const struct candidate *head, double threshold, struct error *err) {
    struct case_result result = result_begin(session->arena, head->subject->bench);
    struct other_side other = {base->subject, .threshold = threshold, .cases_in_family = RIVALS};
    struct measurement measurement;
    progress_plan(&session->progress, "bisect", 1, 0, session->options.time);
    progress_begin_case(&session->progress, head->id);
    progress_doing(&session->progress, "measuring");
    bool ok = measurement_begin(&measurement, session->arena, &result, head->subject, &session->lab,
                                session->options.time, err) &&
              measure_against(&measurement, comparison, &other, 1, err);
    measurement_end(&measurement);
    progress_end_case(&session->progress);
    if (!ok && error_ends_one_case(err)) *comparison = comparison_refused(error_message(session->arena, err));
    return ok || error_ends_one_case(err);
}

static bool compare(struct bisection *bisection, struct comparison *comparison, struct candidate *base,
                    struct candidate *head, double threshold, struct error *err) {
    struct arena *arena = bisection->session->arena;
    if (!build(bisection, base, err) || !build(bisection, head, err)) return false;
    const char *key = base->subject && head->subject ? arena_printf(arena, "%s %s %.6f", base->subject->identity.hex,
                                                                    head->subject->identity.hex, threshold)
                                                     : NULL;
    bool recalled = false;
    *comparison = (struct comparison){0};
    if (!key)
        *comparison = comparison_refused(head->problem ? head->problem : base->problem);
    else if (comparability_of(subject_workload(base->subject), subject_workload(head->subject)) != COMPARABLE)
        *comparison =
            comparison_refused("its arguments or inputs differ; a suite outside the repository stays the same");
    else if (text_equal(base->subject->identity.hex, head->subject->identity.hex))
        *comparison = comparison_of_same_code(threshold);
    else if (!(recalled = recall(bisection, comparison, key)) &&
             !(measure(bisection->session, comparison, base, head, threshold, err) &&
               remember(bisection, comparison, key, err)))
        return false;
    printf("%.12s against %.12s: %s%s", head->id, base->id, comparison_describe(arena, comparison),
           recalled ? " (measured before)" : "");
    return true;
}

/* The untried commit nearest to the middle, or `good` if there is none. */
static size_t next_to_try(const struct bisection *bisection, size_t good, size_t bad) {
    size_t middle = (good + bad) / 2;
    for (size_t step = 0; step < bad - good; step++) {
        if (middle >= good + step && bisection->commits[middle - step].state == UNTRIED) return middle - step;
        if (middle + step < bad && bisection->commits[middle + step].state == UNTRIED) return middle + step;
    }
    return good;
}

/* A commit is bad if it has more than half of the whole change. Where the interval spans that mark, the estimate
 * decides; the last comparison, of neighbours, guards against the outcome of a wrong guess. */
static bool try_commit(struct bisection *bisection, struct candidate *commit, struct error *err) {
    double half = sqrt(bisection->whole.ratio);
    struct comparison comparison;
    if (!compare(bisection, &comparison, &bisection->commits[0], commit, fmin(fabs(half - 1), 0.5), err)) return false;
    commit->state = comparison.verdict == VERDICT_INCOMPARABLE ? UNUSABLE
                    : (comparison.ratio > half) == (half > 1)  ? BAD
                                                               : GOOD;
    puts(commit->state == UNUSABLE ? "\n  stepping over it" : commit->state == BAD ? " -> bad" : " -> good");
    fflush(stdout);
    return true;
}

static bool conclude_with_range(struct bisection *bisection, size_t good, size_t bad, const char *why) {
    printf("%s\n%s..%s\n", why, bisection->commits[good].id, bisection->commits[bad].id);
    bisection->session->failed = true;
    return true;
}

static bool search(struct bisection *bisection, double threshold, struct error *err) {
    size_t good = 0, last = bisection->count - 1, bad = last;
    struct candidate *commits = bisection->commits;
    commits[good].state = GOOD;
    commits[bad].state = BAD;
    for (size_t next; (next = next_to_try(bisection, good, bad)) != good;) {
        if (!try_commit(bisection, &commits[next], err)) return false;
        if (commits[next].state == GOOD) good = next;
        if (commits[next].state == BAD) bad = next;
    }
    struct comparison step;
    if (!compare(bisection, &step, &commits[good], &commits[bad], threshold, err)) return false;
    putchar('\n');
    if (step.verdict != bisection->whole.verdict)
        return conclude_with_range(
            bisection, 0, last,
            "No single commit is confirmed: the change is spread over the range, or needs more --time.");
    if (bad > good + 1)
        return conclude_with_range(bisection, good, bad,
                                   "The change is in this range, whose other commits could not be measured:");
    struct strings parents = commits[bad].revision.commit.parents;
    if (!parents.count || !text_equal(parents.items[0], commits[good].id))
        return conclude_with_range(bisection, good, bad,
                                   "The good commit is on a merged branch, so the change may be on either side:");
    printf("%s became %s at \"%s\", by %+.1f%% of the range's %+.1f%%:\n%s\n", bisection->case_id,
           verdict_name(step.verdict), commits[bad].revision.commit.subject, 100 * (step.ratio - 1),
           100 * (bisection->whole.ratio - 1), commits[bad].id);
    return true;
}

static bool bisect(struct bisection *bisection, struct error *err) {
    struct candidate *first = &bisection->commits[0], *last = &bisection->commits[bisection->count - 1];
    if (!build(bisection, last, err)) return false;
    double threshold = last->subject ? session_threshold(bisection->session, last->subject->bench) : 0;
    if (!compare(bisection, &bisection->whole, first, last, threshold, err)) return false;
    putchar('\n');
    fflush(stdout);
    if (verdict_is_change(bisection->whole.verdict)) return search(bisection, threshold, err);
    return conclude_with_range(bisection, 0, bisection->count - 1,
                               "The ends of the range are not known to differ, so there is nothing to search for.");
}

static bool list_commits(struct bisection *bisection, const char *range, struct error *err) {
    struct session *session = bisection->session;
    struct arena *arena = session->arena;
    const char *good = NULL, *bad = NULL;
    struct strings ids;
    if (!session_needs_repository(session, err) || !git_split_range(arena, &good, &bad, range, err) ||
        !git_resolve(arena, &good, session->root, good, err) || !git_resolve(arena, &bad, session->root, bad, err) ||
        !git_first_parents(arena, &ids, session->root, good, bad, err))
        return false;
    if (!ids.count ||
        !git_run(arena, NULL, session->root, STRINGS(arena, "merge-base", "--is-ancestor", good, bad), err))
        return fail(err, ERR_INPUT, "in %s, the good commit must be an ancestor of the bad one", range);
    bisection->count = ids.count + 1;
    bisection->commits = arena_alloc(arena, bisection->count, sizeof *bisection->commits);
    for (size_t i = 0; i < bisection->count; i++) bisection->commits[i].id = i ? ids.items[i - 1] : good;
    struct digest name = hash_strings(STRINGS(arena, session->options.machine, good, bad));
    bisection->journal_path = arena_printf(arena, "%s/bisect/%s.json", session->options.data, name.hex);
    return true;
}

bool bisect_run(struct session *session, const char *range, struct error *err) {
    struct bisection bisection = {.session = session};
    struct error ignored;
    char *text = NULL;
    size_t length = 0;
    if (!list_commits(&bisection, range, err) || !session_take_turn(session, err)) return false;
    if (!file_read(session->arena, &text, &length, bisection.journal_path, LARGEST_JOURNAL, &ignored) ||
        !json_parse(session->arena, &bisection.journal, text, length, "", &ignored))
        bisection.journal = json_own(session->arena, json_object());
    bool ok = bisect(&bisection, err);
    /* A finished search is forgotten, so that the same command measures afresh. */
    if (ok) remove(bisection.journal_path);
    session_end_turn(session);
    return ok;
}
