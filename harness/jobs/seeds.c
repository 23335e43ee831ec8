#include "harness/jobs/seeds.h"

#include "harness/anchors/kept_builds.h"
#include "harness/jobs/outside.h"
#include "harness/jobs/revision.h"
#include "harness/measure/measure.h"
#include "harness/measure/result.h"

struct sowing {
    struct arena *arena;
    struct session *session;
    enum seeding seeding;
    struct map settled;  /* the cases that need no more */
    struct map ancestry; /* git's answers so far */
    bool looks_further;
};

static bool has_mark(const struct marks *marks, const char *commit) {
    for (size_t i = 0; i < marks->count; i++)
        if (text_equal(marks->items[i].commit, commit)) return true;
    return false;
}

/* The anchors of later commits may have crowded out this line's. */
static bool has_anchor(struct sowing *sowing, const struct marks *marks, const char *commit) {
    struct arena *arena = sowing->arena;
    for (const struct mark *mark = marks->items; mark && mark < marks->items + marks->count; mark++) {
        if (!mark->is_anchor) continue;
        const char *pair = arena_printf(arena, "%s %s", mark->commit, commit);
        bool *is_ancestor = map_get(&sowing->ancestry, pair);
        struct error no;
        if (!is_ancestor) {
            map_put(arena, &sowing->ancestry, pair, is_ancestor = arena_alloc(arena, 1, sizeof *is_ancestor));
            *is_ancestor = git_run(arena, NULL, sowing->session->root,
                                   STRINGS(arena, "merge-base", "--is-ancestor", mark->commit, commit), &no);
        }
        if (*is_ancestor) return true;
    }
    return false;
}

/* It is measured, as briefly as can be, only to see that it is right: a wrong build is no anchor. */
static bool plant(struct arena *arena, struct sowing *sowing, const struct revision *revision, struct task task,
                  struct error *err) {
    struct session *session = sowing->session;
    struct marks marks =
        marks_load(arena, session->anchors, session->options.project, session->options.machine, task.bench->id);
    bool as_anchor = sowing->seeding == SEED_ANCHORS || !has_anchor(sowing, &marks, revision->commit.id);
    if (!as_anchor && has_mark(&marks, revision->commit.id)) return true;
    struct subject subject;
    struct measurement measurement = {0};
    struct case_result result = result_begin(arena, task.bench);
    bool ok = subject_build(arena, &subject, &session->lab, task.origin, task.bench, err) &&
              measurement_begin(&measurement, arena, &result, &subject, &session->lab, 0, err) &&
              measure_alone(&measurement, 1, err);
    measurement_end(&measurement);
    if (!ok || result.emulated) return ok;
    struct mark mark = {revision->commit.id, subject.workload.hex, subject.identity.hex,
                        outside_suite_hash(arena, session, task.bench), .is_seed = true};
    mark.is_anchor = mark.is_settled = as_anchor;
    return marks_add(arena, &marks, mark, NULL, &subject, err);
}

static bool sow_commit(struct arena *arena, struct sowing *sowing, const char *commit, struct error *err) {
    struct session *session = sowing->session;
    struct revision *revision = arena_alloc(arena, 1, sizeof *revision);
    if (!revision_open(revision, arena, session, session->suites, commit, err)) return false;
    sowing->looks_further = revision->missing.count > 0;
    progress_plan(&session->progress, "the commit before", revision->task_count, 0, 0);
    for (size_t i = 0; i < revision->task_count; i++) {
        const char *id = revision->tasks[i].bench->id;
        if (map_get(&sowing->settled, id)) continue;
        struct arena scratch = {0};
        progress_begin_case(&session->progress, id);
        bool ok = plant(&scratch, sowing, revision, revision->tasks[i], err);
        progress_end_case(&session->progress);
        arena_free(&scratch);
        if (!ok && !error_ends_one_case(err)) return false;
        if (ok || err->kind == ERR_SKIPPED)
            map_put(sowing->arena, &sowing->settled, id, sowing);
        else
            sowing->looks_further = true;
    }
    return true;
}

bool seeds_plant(struct session *session, const char *commit, struct strings known, enum seeding seeding,
                 struct error *err) {
    if (seeding == SEED_NOTHING) return true;
    if (!session_take_turn(session, err)) return false;
    struct arena arena = {0};
    struct sowing sowing = {&arena, session, seeding, .looks_further = true};
    struct strings before = git_ancestors(&arena, session->root, commit, SEED_REACH);
    bool ok = true;
    for (size_t i = 0; i < known.count; i++) map_put(&arena, &sowing.settled, known.items[i], &sowing);
    for (size_t i = 0; ok && sowing.looks_further && i < before.count; i++)
        ok = sow_commit(&arena, &sowing, before.items[i], err);
    session_end_turn(session);
    arena_free(&arena);
    return ok;
}
