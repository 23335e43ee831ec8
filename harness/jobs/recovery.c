#include "harness/jobs/recovery.h"

#include "base/git.h"
#include "results/verdict/standing.h"
#include "results/verdict/wording.h"

static const char *place_of(struct arena *arena, struct attribution attribution, const struct run_commit *commit) {
    const char *range = arena_printf(arena, "%.12s..%.12s", attribution.from, commit->id);
    if (attribution.kind == ATTRIBUTED_DRIFT) return arena_printf(arena, "as drift over %s", range);
    if (attribution.kind == ATTRIBUTED_SUITE)
        return arena_printf(arena, "within %s, or by the edit of the suite", range);
    if (!commit->parents.count || !text_equal(attribution.from, commit->parents.items[0]))
        return arena_printf(arena, "within %s", range);
    return arena_printf(arena, "at %.12s %s", commit->id, commit->subject);
}

void run_list_changes(struct arena *arena, struct strings *lines, const struct run *run) {
    for (size_t i = 0; i < run->case_count; i++) {
        const struct case_result *result = &run->cases[i];
        if (result->attribution.kind)
            strings_push(arena, lines,
                         arena_printf(arena, "%s: %s %s", result->id, comparison_describe(arena, result->comparison),
                                      place_of(arena, result->attribution, &run->commit)));
    }
}

static bool fails_job(struct arena *arena, const struct session *session, const struct run *run) {
    bool is_slower = false;
    for (size_t i = 0; i < run->case_count; i++) is_slower |= standing_of(&run->cases[i]) == STANDING_SLOWER;
    return is_slower && session->root &&
           git_is_ancestor(arena, session->root, run->commit.id, session->job.head ? session->job.head : "HEAD");
}

bool recover_runs(struct arena *arena, struct outcome *outcome, const struct session *session, struct error *err) {
    struct run *runs = NULL;
    struct strings lines = {0};
    size_t count = 0;
    bool ok = journals_recover(arena, &runs, &count, session->host.data, err);
    for (size_t i = 0; i < count; i++) {
        run_list_changes(arena, &lines, &runs[i]);
        outcome->failed |= fails_job(arena, session, &runs[i]);
    }
    if (lines.count)
        event_printf(session->events, EVENT_TEXT,
                     "An earlier run was cut short, and is now recorded. It found:\n  %s\n",
                     strings_join(arena, lines, "\n  "));
    return ok;
}
