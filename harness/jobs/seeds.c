/* A history that is spread over nodes starts in several places at once, before the earlier commits have left
 * their builds. A node therefore builds the commit before its own stretch, and keeps that build, the seed, in their
 * place. */
#include "harness/jobs/parts.h"

#include "harness/measure/result.h"

struct seed_search {
    struct arena *arena;
    struct session *session;
    struct map settled;  /* the cases that need no more */
    struct map ancestry; /* git's answers so far */
    bool looks_further;
};

static bool has_commit(struct kept_builds kept, const char *commit) {
    for (size_t i = 0; i < kept.count; i++)
        if (text_equal(kept.items[i].commit, commit)) return true;
    return false;
}

/* The anchors of later commits may have crowded out this line's. */
static bool has_anchor(struct seed_search *search, struct kept_builds kept, const char *commit) {
    struct arena *arena = search->arena;
    for (size_t i = 0; i < kept.count; i++) {
        if (!kept.items[i].is_anchor) continue;
        const char *pair = arena_printf(arena, "%s %s", kept.items[i].commit, commit);
        bool *is_ancestor = map_get(&search->ancestry, pair);
        if (!is_ancestor) {
            map_put(arena, &search->ancestry, pair, is_ancestor = arena_alloc(arena, 1, sizeof *is_ancestor));
            *is_ancestor = git_is_ancestor(arena, search->session->root, kept.items[i].commit, commit);
        }
        if (*is_ancestor) return true;
    }
    return false;
}

/* It is measured, as briefly as can be, only to see that it is right: a wrong build is no anchor. A seed goes only into
 * the node's own copy of the anchors, which lasts no longer than its job, so it needs no journal. */
static bool keep_seed(struct arena *arena, struct seed_search *search, const struct revision *revision,
                      struct task task, struct error *err) {
    struct session *session = search->session;
    const char *folder = session_anchors(arena, session);
    struct anchor_move move = {.file = session_anchors_file(arena, session, task.bench->id)};
    struct kept_builds kept;
    /* The run will say that the list cannot be read. */
    if (!anchors_read(arena, &kept, folder, move.file, err)) return true;
    bool as_anchor = session->job.seeding == SEED_ANCHORS || !has_anchor(search, kept, revision->commit.id);
    if (!as_anchor && has_commit(kept, revision->commit.id)) return true;

    struct subject subject;
    struct measurement measurement = {0};
    struct case_result result = result_begin(arena, task.bench);
    bool ok = task_build(arena, &subject, session, &task, err) &&
              measurement_begin(&measurement, arena, &result, &subject, &session->lab, 0, err) &&
              measure_alone(&measurement, 1, err);
    measurement_end(&measurement);
    if (!ok || result.emulated || !result.metric_count) return ok;
    move.build = anchored_describe(arena, revision, &subject);
    move.build.is_seed = true;
    move.build.is_anchor = move.build.is_settled = as_anchor;
    return anchors_add_bundle(folder, &subject.bundle, err) && anchors_move(folder, NULL, &move, 1, err);
}

static bool try_commit(struct seed_search *search, const char *commit, struct error *err) {
    struct session *session = search->session;
    struct revision *revision = arena_alloc(search->arena, 1, sizeof *revision);
    if (!revision_open(revision, search->arena, session, session->job.suites, commit, err)) return false;
    search->looks_further = revision->missing.count > 0;
    progress_plan(&session->progress, "the commit before", revision->task_count, 0, 0);
    for (size_t i = 0; i < revision->task_count; i++) {
        const char *id = revision->tasks[i].bench->id;
        if (revision->tasks[i].is_done || map_get(&search->settled, id)) continue;
        SCRATCH_ARENA(scratch);
        bool ok = keep_seed(&scratch, search, revision, revision->tasks[i], err);
        if (!ok && !error_ends_one_case(err)) return false;
        if (ok || err->kind == ERR_SKIPPED)
            map_put(search->arena, &search->settled, id, search);
        else
            search->looks_further = true;
    }
    return true;
}

bool seeds_build(struct session *session, struct error *err) {
    if (session->job.seeding == SEED_NOTHING) return true;
    SCRATCH_ARENA(arena);
    struct seed_search search = {&arena, session, .looks_further = true};
    struct strings before = git_ancestors(&arena, session->root, session->job.head, SEED_REACH);
    bool ok = true;
    for (size_t i = 0; ok && search.looks_further && i < before.count; i++)
        ok = try_commit(&search, before.items[i], err);
    return ok;
}
