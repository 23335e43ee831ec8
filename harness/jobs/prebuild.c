/* Building a suite's kernels in parallel, before any of them is timed. */
#include "harness/build/pool.h"
#include "harness/jobs/revision.h"

#include "base/interrupt.h"
#include "targets/hardware.h"

struct batch {
    struct session *session;
    struct builder *builders;
    size_t count;
    char text[64];
};

static void show_step(void *context, size_t done) {
    struct batch *batch = context;
    snprintf(batch->text, sizeof batch->text, "kernels and references: %zu of %zu done", done, batch->count);
    progress_enter_with(&batch->session->progress, PHASE_BUILDING, batch->text);
}

/* What a generator leaves in the suite's folder may be meant for the cases after it, so those keep their order. */
static bool suite_can_overlap(const struct suite *suite) {
    for (const struct bench_case *bench = suite->cases; bench < suite->cases + suite->case_count; bench++)
        if (!pool_accepts(&bench->function) ||
            (bench->check.kind == CHECK_FUNCTION && !pool_accepts(&bench->check.reference)))
            return false;
    return true;
}

static void add_case(struct arena *arena, struct batch *batch, const struct bench_case *bench,
                     const struct origin *origin) {
    struct lab *lab = &batch->session->lab;
    if (!bench || bench->problem || !hardware_meets(lab->offers, bench->needs, ERROR_IGNORED)) return;
    struct builder builder = {NULL, &lab->cache, origin, bench->suite, &bench->function, {0}};
    *ARENA_PUSH(arena, batch->builders, batch->count) = builder;
    builder.function = &bench->check.reference;
    if (bench->check.kind == CHECK_FUNCTION && !bench->function.undiscovered)
        *ARENA_PUSH(arena, batch->builders, batch->count) = builder;
}

static void build_suite(struct session *session, const struct task *first, const struct task *end) {
    SCRATCH_ARENA(arena);
    struct batch batch = {.session = session};
    for (const struct task *task = first; task < end && task->origin == first->origin; task++) {
        if (task->is_done) continue;
        add_case(&arena, &batch, task->bench, task->origin);
        add_case(&arena, &batch, task->bench->baseline, task->origin);
    }
    progress_enter_with(&session->progress, PHASE_BUILDING, NULL);
    const char *changed = pool_build((struct pool_plan){batch.builders, batch.count, session->jobs, show_step, &batch});
    progress_enter_with(&session->progress, PHASE_BUILDING, NULL);
    if (!changed) return;
    session->jobs = 1;
    event_printf(session->events, EVENT_WARNING,
                 "note: building one step at a time, since %s changed while generators ran side by side",
                 text_clean(&arena, changed));
}

static bool starts_suite(const struct task *tasks, size_t at) {
    for (size_t i = at; i > 0 && tasks[i - 1].origin == tasks[at].origin; i--)
        if (!tasks[i - 1].is_done) return false;
    return !tasks[at].is_done;
}

bool tasks_prebuild(struct session *session, const struct task *tasks, size_t count, size_t at, struct error *err) {
    if (at >= count || !starts_suite(tasks, at) || !suite_can_overlap(tasks[at].bench->suite)) return true;
    build_suite(session, tasks + at, tasks + count);
    return interrupt_check(err);
}
