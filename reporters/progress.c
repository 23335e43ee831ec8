#include "reporters/progress.h"

#include "base/clock.h"
#include "base/process.h"
#include "reporters/terminal.h"

#include <math.h>
#include <stdarg.h>

static void (*relay_line)(void *, const char *);
static void *relay_context;

void progress_relay(void (*relay)(void *, const char *), void *context) {
    relay_line = relay;
    relay_context = context;
}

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

static void clear(const struct progress *progress) {
    if (progress->visible && progress->id) fputs("\r\033[K", stderr);
}

static char *describe(struct arena *arena, const struct progress *progress) {
    return arena_printf(arena, "[%s%s%zu/%zu, %s] %s %s", progress->label, *progress->label ? ", case " : "",
                        progress->index + 1, progress->count,
                        format_left(arena, progress_time_left(progress, clock_now())), progress->doing, progress->id);
}

static void pass_on(const struct progress *progress) {
    struct arena arena = {0};
    if (relay_line) relay_line(relay_context, progress->id ? describe(&arena, progress) : "");
    arena_free(&arena);
}

static void draw(void *context) {
    const struct progress *progress = context;
    if (!progress->visible || !progress->id) return;
    struct arena arena = {0};
    char *line = describe(&arena, progress);
    /* A line that wraps could not be erased. No character is wider than its bytes. */
    size_t room = (size_t)terminal_columns(stderr) - 1;
    if (strlen(line) > room) line[room] = '\0';
    fprintf(stderr, "\r%s\033[K", text_clean(&arena, line));
    arena_free(&arena);
}

void progress_open(struct progress *progress) {
    *progress = (struct progress){.visible = terminal_is_smart(stderr)};
    process_on_idle(draw, progress);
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
    draw(progress);
    pass_on(progress);
}

void progress_discount(struct progress *progress, double seconds) {
    progress->case_start += seconds;
}

void progress_end_case(struct progress *progress) {
    clear(progress);
    progress->id = NULL;
    progress->spent += clock_now() - progress->case_start;
    progress->finished++;
    progress->index++;
    pass_on(progress);
}

void progress_say(struct progress *progress, const char *format, ...) {
    va_list args;
    va_start(args, format);
    clear(progress);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
}
