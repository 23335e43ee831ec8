/* bench-run profile: one case's pinned loop under a tool such as perf. */
#include "base/clock.h"
#include "harness/engines/engines.h"
#include "harness/jobs/parts.h"
#include "harness/measure/driver.h"
#include "harness/measure/result.h"

/* Long, so that the profile holds little but the kernel. */
static const double BATCH_SECONDS = 0.05;
/* A tool such as valgrind slows every call. */
static const double TIMEOUT_FACTOR = 100;

static bool loop(struct sample *sample, struct error *err) {
    struct request request = {.batches = 1, .calls = 1};
    for (double end = clock_now() + sample->trial->budget; !sample->calls || clock_now() < end;) {
        if (!side_run(sample->side, request, err)) return false;
        sample->calls += request.calls;
        request.calls = batches_scale(request.calls, sample->side->worker.reply.run.wall, BATCH_SECONDS);
    }
    return true;
}

/* The kernel has been loaded once without the tool, when it was built, so an end this early is the tool's doing. */
static bool start_tool(struct sample *sample, struct error *err) {
    if (batches_start(sample, err)) return true;
    if (err->kind != ERR_CRASHED) return false;
    err->kind = ERR_SYSTEM;
    return fail_context(err, "starting the kernel under %s", sample->side->worker.tool.items[0]);
}

static bool finish_tool(struct sample *sample, struct error *err) {
    struct worker *worker = &sample->side->worker;
    if (!side_tear_down(sample->side, err)) return false;
    int status = worker_finish(worker);
    return status == 0 ||
           fail(err, ERR_SYSTEM, "%s %s", worker->tool.items[0], process_describe_end(sample->arena, status));
}

static void stop_tool(struct sample *sample) {
    worker_finish(&sample->side->worker);
}

static bool run_under(struct session *session, const struct subject *subject, struct strings tool, struct error *err) {
    static const struct engine under_tool = {
        .start = start_tool, .call = batches_call, .run = loop, .finish = finish_tool, .stop = stop_tool};
    struct dataset data;
    struct side *side = subject_side(session->arena, subject, &session->lab, &data);
    side->worker.tool = tool;
    side->timeout *= TIMEOUT_FACTOR;
    if (!subject_load_data(session->arena, &data, subject, &session->lab, err)) return false;
    event_printf(session->events, EVENT_WARNING, "Running %s on CPUs %s, from %s", subject->bench->id,
                 bitmap_text(session->arena, subject->placement.cpus),
                 subject->bundle.program.library ? subject->bundle.program.library : subject->bundle.folder);
    struct experiment once = {&under_tool, {side}, 1, clock_now() + session->job.time, .most = 1};
    if (!driver_run(session->arena, &(struct case_result){0}, &once, err)) return false;
    event_printf(session->events, EVENT_WARNING, "Made %ju calls, with those that checked the result",
                 (uintmax_t)side->calls);
    return true;
}

bool run_profile(struct arena *arena, struct outcome *outcome, struct session *session, struct error *err) {
    const char *commit = session->job.head;
    struct revision revision;
    struct subject subject;
    const struct task *task = NULL;
    if (!revision_open(&revision, arena, session, session->job.suites, commit, err)) return false;
    if (revision.missing.count) return fail(err, ERR_INPUT, "%.12s: %s", commit, revision.missing.items[0]);
    if (!revision_only_task(&revision, &task, err)) return false;
    progress_plan(&session->progress, "", 1, 0, 0);
    if (tasks_prebuild(session, task, 1, 0, err) && task_build(session->arena, &subject, session, task, err) &&
        run_under(session, &subject, session->job.tool, err))
        return true;
    if (!error_ends_one_case(err)) return false;
    event_printf(session->events, EVENT_WARNING, "%s: %s", task->bench->id, error_message(session->arena, err));
    outcome->failed = true;
    return true;
}
