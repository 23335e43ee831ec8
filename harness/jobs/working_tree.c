/* bench-run SUITE...: the working tree against its anchors. */
#include "harness/jobs/anchored.h"
#include "harness/jobs/job_kinds.h"
#include "harness/jobs/recovery.h"

/* Where the repository has no branch of the usual names, as in many a CI checkout, whatever is measured is tracked. */
static bool is_tracked(const struct revision *revision, bool *tracked, struct error *err) {
    struct arena *arena = revision->arena;
    const char *root = revision->tree.root, *named = revision->session->job.branch;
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
            *tracked |= git_is_ancestor(arena, root, revision->commit.id, tip);
        }
    }
    *tracked |= !exists;
    return exists || !named || fail(err, ERR_INPUT, "--branch: there is no branch %s", named);
}

bool run_working_tree(struct arena *arena, struct outcome *outcome, struct session *session, struct error *err) {
    struct revision *revision = arena_alloc(arena, 1, sizeof *revision);
    bool tracked = false;
    if (!revision_open(revision, arena, session, session->job.suites, NULL, err) ||
        !(revision->task_count || fail_no_match(session->job.filters, err)) || !is_tracked(revision, &tracked, err) ||
        !recover_runs(arena, outcome, session, err))
        return false;
    progress_plan(&session->progress, "", revision->task_count, 0, session->job.time);
    return anchored_measure(outcome, revision, tracked, err);
}
