#include "harness/jobs/progress.h"

#include "base/clock.h"
#include "base/process.h"

#include <math.h>

double progress_time_left(const struct progress *progress, double now) {
    /* The budget counts as one finished case, so that the first estimate is sensible too. */
    double each = (progress->spent + progress->budget) / (double)(progress->finished + 1);
    size_t waiting = progress->count - progress->index - 1 + progress->later;
    return fmax(0, each - (now - progress->case_start)) + each * (double)waiting;
}

static const char *format_left(struct arena *arena, double seconds) {
    if (seconds < 1) return "nearly done";
    if (seconds < 90) return arena_printf(arena, "%.0f s left", seconds);
    if (seconds < 5400) return arena_printf(arena, "%.0f min left", seconds / 60);
    return arena_printf(arena, "%.1f h left", seconds / 3600);
}

static void tell(void *context) {
    const struct progress *progress = context;
    SCRATCH_ARENA(arena);
    if (progress->id)
        event_printf(progress->events, EVENT_PROGRESS, "[%s%s%zu/%zu, %s] %s %s", progress->label,
                     *progress->label ? ", case " : "", progress->index + 1, progress->count,
                     format_left(&arena, progress_time_left(progress, clock_now())), progress->doing, progress->id);
}

void progress_open(struct progress *progress, struct event_sink *events) {
    *progress = (struct progress){.events = events};
    if (events->is_live) process_on_idle(tell, progress);
}

void progress_plan(struct progress *progress, const char *label, size_t count, size_t later, double budget) {
    snprintf(progress->label, sizeof progress->label, "%s", label);
    progress->index = 0;
    progress->count = count;
    progress->later = later;
    progress->budget = budget;
}

void progress_begin_case(struct progress *progress, const char *id) {
    progress->id = id;
    progress->case_start = clock_now();
    progress_doing(progress, "building");
}

void progress_doing(struct progress *progress, const char *doing) {
    progress->doing = doing;
    tell(progress);
}

void progress_discount(struct progress *progress, double seconds) {
    progress->case_start += seconds;
}

void progress_end_case(struct progress *progress) {
    progress->id = NULL;
    progress->spent += clock_now() - progress->case_start;
    progress->finished++;
    progress->index++;
    event_emit(progress->events, (struct event){.kind = EVENT_PROGRESS});
}
