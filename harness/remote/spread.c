/* One machine's history. On a cluster the missing commits are cut into stretches, one for each job. The last commit
 * waits for all of them and meets the real anchors, so that slips which add up across stretches still show. */
#include "base/crew.h"
#include "harness/jobs/seeds.h"
#include "harness/remote/ledger.h"
#include "harness/remote/parts.h"

/* A stretch builds one commit more than it measures. */
enum { SHORTEST_STRETCH = 2 };

struct spread {
    struct assignment *assignment;
    const struct history *history;
    size_t *missing; /* places in the history */
    size_t missing_count;
    bool continues; /* the commit before the history has been measured */
    /* Under the dispatch's mutex. */
    struct ledger ledger;
    struct history_tally tally;
};

struct stretch {
    struct spread *spread;
    unsigned number;
    size_t next, end; /* in `missing` */
    bool is_done;
    struct error err;
};

static const char *commit_at(const struct spread *spread, size_t at) {
    return spread->history->commits.items[spread->missing[at]];
}

static bool list_known(struct arena *arena, struct strings *ids, const struct spread *spread, const char *commit,
                       struct error *err) {
    return history_known(arena, ids, spread->history->session, spread->assignment->machine->name, commit, err);
}

static bool record(struct arena *arena, struct spread *spread, size_t at, const json_t *answer, struct error *err) {
    struct assignment *assignment = spread->assignment;
    struct strings known, changes = json_read_strings(arena, json_object_get(answer, "changes"));
    bool measured = json_is_true(json_object_get(answer, "measured"));
    if (!list_known(arena, &known, spread, commit_at(spread, at), err)) return false;
    pthread_mutex_lock(&assignment->dispatch->mutex);
    assignment->failed |= json_is_true(json_object_get(answer, "failed"));
    spread->tally.measured += measured;
    spread->tally.known += !measured && json_is_true(json_object_get(answer, "has_cases"));
    for (size_t i = 0; i < changes.count; i++)
        strings_push(&assignment->arena, &spread->tally.changes[spread->missing[at]],
                     text_clean(&assignment->arena, changes.items[i]));
    bool ok = !json_is_true(json_object_get(answer, "complete")) ||
              ledger_add(&spread->ledger, commit_at(spread, at), known.count, err);
    pthread_mutex_unlock(&assignment->dispatch->mutex);
    return ok;
}

static enum seeding seeding_of(const struct stretch *stretch, bool is_first_of_job) {
    const struct spread *spread = stretch->spread;
    size_t place = spread->missing[stretch->next];
    bool follows = !is_first_of_job && spread->missing[stretch->next - 1] + 1 == place;
    if (follows || !(place || spread->continues) || !spread->assignment->machine->launcher->has_nodes)
        return SEED_NOTHING;
    return stretch->number ? SEED_ANCHORS : SEED_PREVIOUS;
}

static bool visit(struct stint *stint, struct stretch *stretch, bool is_first_of_job, struct error *err) {
    struct spread *spread = stretch->spread;
    const char *commit = commit_at(spread, stretch->next);
    struct arena arena = {0};
    struct strings known = {0};
    json_t *answer = NULL;
    bool ok =
        (spread->assignment->dispatch->order.again || list_known(&arena, &known, spread, commit, err)) &&
        stint_call(stint,
                   json_pack("{ss ss ss* si si si si so}", "type", "visit", "commit", commit, "branch",
                             spread->history->branch, "index", (int)spread->missing[stretch->next], "count",
                             (int)spread->history->commits.count, "later", (int)(stretch->end - stretch->next - 1),
                             "seeding", (int)seeding_of(stretch, is_first_of_job), "known", json_strings(known)),
                   &answer, err) &&
        record(&arena, spread, stretch->next, answer, err);
    arena_free(&arena);
    return ok;
}

static bool run_stint(struct stretch *stretch, struct error *err) {
    struct assignment *assignment = stretch->spread->assignment;
    struct stint stint;
    bool ok = stint_open(&stint, assignment, LAUNCH_TO_MEASURE, stretch->number, err) && stint_begin(&stint, err);
    for (size_t first = stretch->next; ok && stretch->next < stretch->end && stint_has_time(&stint); stretch->next++)
        ok = visit(&stint, stretch, stretch->next == first, err);
    return stint_close(&stint, ok, err);
}

static void *measure_stretch(void *context) {
    struct stretch *stretch = context;
    const struct spread *spread = stretch->spread;
    struct arena arena = {0};
    struct strings commits = {0};
    if (seeding_of(stretch, true) == SEED_ANCHORS)
        strings_push(&arena, &commits, spread->history->commits.items[spread->missing[stretch->next] - 1]);
    for (size_t at = stretch->next; at < stretch->end; at++) strings_push(&arena, &commits, commit_at(spread, at));
    stretch->is_done = stint_build_ahead(spread->assignment, stretch->number, commits, &stretch->err);
    while (stretch->is_done && stretch->next < stretch->end) stretch->is_done = run_stint(stretch, &stretch->err);
    arena_free(&arena);
    return NULL;
}

/* The first error is the machine's; any other is printed here. */
static bool all_are_done(struct stretch *stretches, size_t count, struct error *err) {
    bool ok = true;
    for (struct stretch *stretch = stretches; stretch < stretches + count; stretch++) {
        if (!stretch->is_done && ok) *err = stretch->err;
        if (!stretch->is_done && stretch->err.kind != ERR_INTERRUPTED && !text_equal(stretch->err.cause, err->cause))
            assignment_print(stretch->spread->assignment, stderr, stretch->err.cause);
        ok &= stretch->is_done;
    }
    return ok;
}

static bool measure_at_once(struct spread *spread, size_t count, size_t commits, struct error *err) {
    struct arena arena = {0};
    struct stretch *stretches = arena_alloc(&arena, count, sizeof *stretches);
    for (size_t i = 0; i < count; i++)
        stretches[i] = (struct stretch){spread, (unsigned)i, i * commits / count, .end = (i + 1) * commits / count};
    crew_run(
        (struct crew){stretches, count, sizeof *stretches, offsetof(struct stretch, err), .work = measure_stretch});
    bool ok = all_are_done(stretches, count, err);
    arena_free(&arena);
    return ok;
}

static bool measure_missing(struct spread *spread, struct error *err) {
    if (!spread->missing_count) return true;
    size_t most = (spread->missing_count - 1) / SHORTEST_STRETCH, jobs = spread->assignment->machine->jobs;
    size_t count = jobs < most ? jobs : most;
    struct stretch rest = {spread, 0, count > 1 ? spread->missing_count - 1 : 0, .end = spread->missing_count};
    if (count > 1 && !measure_at_once(spread, count, rest.next, err)) return false;
    measure_stretch(&rest);
    return all_are_done(&rest, 1, err);
}

static bool find_missing(struct spread *spread, struct error *err) {
    struct assignment *assignment = spread->assignment;
    for (size_t i = 0; i < spread->history->commits.count; i++) {
        const char *commit = spread->history->commits.items[i];
        struct arena arena = {0};
        struct strings known = {0};
        bool ok = list_known(&arena, &known, spread, commit, err);
        arena_free(&arena);
        if (!ok) return false;
        if (!assignment->dispatch->order.again && ledger_has(&spread->ledger, commit, known.count))
            spread->tally.known += known.count > 0;
        else
            *ARENA_PUSH(&assignment->arena, spread->missing, spread->missing_count) = i;
    }
    return true;
}

static struct ledger open_ledger(struct arena *arena, const struct dispatch *dispatch,
                                 const struct lab_machine *machine) {
    const struct run_options *options = &dispatch->session->options;
    struct strings words = STRINGS(arena, options->project, machine->name, dispatch->cargo_digest.hex,
                                   machine->digest.hex, json_format(arena, json_object_get(dispatch->begin, "suites")),
                                   json_format(arena, json_object_get(dispatch->begin, "filters")));
    if (options->strict) strings_push(arena, &words, "strict");
    struct digest key = hash_strings(words);
    return ledger_open(arena, options->data, key.hex);
}

bool spread_history(struct assignment *assignment, struct error *err) {
    struct dispatch *dispatch = assignment->dispatch;
    struct arena *arena = &assignment->arena;
    struct spread spread = {assignment, &dispatch->history,
                            .ledger = open_ledger(arena, dispatch, assignment->machine)};
    const char *summary = "";
    spread.tally.changes = arena_alloc(arena, dispatch->history.commits.count + 1, sizeof *spread.tally.changes);
    struct strings before;
    if (!find_missing(&spread, err) || !list_known(arena, &before, &spread, dispatch->history.from, err)) return false;
    spread.continues = before.count > 0;
    struct error none;
    bool ok = measure_missing(&spread, err);
    /* The changes that were found before a failure would otherwise never be listed. */
    if ((ok || spread.tally.measured) &&
        history_sum_up(arena, &summary, spread.history, &spread.tally, ok ? err : &none))
        assignment_print(assignment, report_stream(&dispatch->session->options.report), summary);
    return ok && *summary;
}
