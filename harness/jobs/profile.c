#include "harness/jobs/profile.h"

#include "base/clock.h"
#include "harness/jobs/revision.h"
#include "harness/measure/result.h"
#include "harness/measure/sampler.h"

/* Long, so that the profile holds little but the kernel. */
static const double BATCH_SECONDS = 0.05;
/* A tool such as valgrind slows every call. */
static const double TIMEOUT_FACTOR = 100;

static bool loop(struct side *side, double seconds, struct error *err) {
    struct request request = {.batches = 1, .calls = 1};
    uint64_t calls = 0;
    for (double end = clock_now() + seconds; !calls || clock_now() < end;) {
        if (!side_run(side, request, err)) return false;
        calls += request.calls;
        request.calls = sampler_scale_batch(request.calls, side->worker.reply.run.wall, BATCH_SECONDS);
    }
    fprintf(stderr, "Made %ju calls, and one to check the result\n", (uintmax_t)calls);
    return true;
}

/* The kernel has been loaded once without the tool, when it was built, so an end this early is the tool's doing. */
static bool start_under(struct side *side, const struct pages *pages, struct error *err) {
    if (side_start(side, pages, err)) return true;
    if (err->kind != ERR_CRASHED) return false;
    err->kind = ERR_SYSTEM;
    return fail_context(err, "starting the kernel under %s", side->worker.tool.items[0]);
}

static bool run_under(struct session *session, const struct subject *subject, struct strings tool, struct error *err) {
    struct dataset data;
    struct pages pages = {0};
    struct side *side = subject_side(session->arena, subject, &session->lab, &data);
    side->worker.tool = tool;
    side->timeout *= TIMEOUT_FACTOR;
    if (!subject_load_data(session->arena, &data, subject, &session->lab, err) ||
        !pages_open(&pages, pages_lay_out(&data, NULL), side->topology, side->placement, err))
        return false;
    fprintf(stderr, "Running %s on CPUs %s, from %s\n", subject->bench->id,
            bitmap_text(session->arena, subject->placement.cpus),
            subject->bundle.program.library ? subject->bundle.program.library : subject->bundle.folder);
    pages_load(&pages, &data);
    bool ok =
        start_under(side, &pages, err) && side_check(side, &pages, 0, err) && loop(side, session->options.time, err);
    int status = worker_finish(&side->worker);
    pages_close(&pages);
    return ok &&
           (status == 0 || fail(err, ERR_SYSTEM, "%s %s", tool.items[0], process_describe_end(session->arena, status)));
}

static bool profile(struct session *session, const char *commit, struct strings tool, struct error *err) {
    struct revision revision;
    struct subject subject;
    const struct task *task = NULL;
    if (!revision_open(&revision, session->arena, session, session->suites, commit, err)) return false;
    if (revision.missing.count) return fail(err, ERR_INPUT, "%.12s: %s", commit, revision.missing.items[0]);
    if (!revision_only_task(&revision, &task, err)) return false;
    if (subject_build(session->arena, &subject, &session->lab, task->origin, task->bench, err) &&
        run_under(session, &subject, tool, err))
        return true;
    if (!error_ends_one_case(err)) return false;
    progress_say(&session->progress, "%s: %s", task->bench->id, error_message(session->arena, err));
    session->failed = true;
    return true;
}

bool profile_run(struct session *session, const char *revision, struct strings tool, struct error *err) {
    const char *commit = NULL;
    if (revision &&
        !(session_needs_repository(session, err) && git_resolve(session->arena, &commit, session->root, revision, err)))
        return false;
    if (!session_take_turn(session, err)) return false;
    bool ok = profile(session, commit, tool, err);
    session_end_turn(session);
    return ok;
}
