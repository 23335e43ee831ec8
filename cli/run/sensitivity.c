/* bench-run doctor --sensitivity: compares the suite in sensitivity/ with itself, in a folder that is then removed. */
#include "base/clock.h"
#include "base/embedded.h"
#include "base/supervisor.h"
#include "cli/run/commands.h"
#include "harness/jobs/transport.h"
#include "reporters/display.h"
#include "results/verdict/wording.h"

#include <math.h>
#include <stdlib.h>

extern const struct embedded_file sensitivity_suite[];

/* Seconds. */
static const double SHORT_CALL = 1e-4, LONG_CALL = 0.1, SIZING_TIME = 0.1;
/* No interval lies within it, so the pairs go on until the time is up. */
#define NO_THRESHOLD "1e-9%"
enum { SIZING_PASSES = 1000, CACHES_STREAMED = 4, LEAST_STREAMED = 128 << 20, MEMORY_SHARE = 16 };

/* Lets only progress and warnings through. */
struct quiet_sink {
    struct event_sink sink;
    struct event_sink *display;
};

static void emit_quietly(struct event_sink *sink, const struct event *event) {
    if (event->kind == EVENT_PROGRESS || event->kind == EVENT_WARNING)
        event_emit(((struct quiet_sink *)sink)->display, *event);
}

/* Gives the run only if each case was measured. */
static bool compare(struct session *session, const struct run **run, struct job job, struct error *err) {
    struct outcome outcome;
    bool ok = job_run(session->arena, &outcome, session, job, err);
    event_emit(session->events, (struct event){.kind = EVENT_PROGRESS});
    if (!ok) return false;
    *run = outcome.run;
    for (const struct case_result *result = (*run)->cases; result < (*run)->cases + (*run)->case_count; result++) {
        const char *problem = result->status != CASE_OK ? result->message : result->comparison->reason;
        if (problem) return fail(err, ERR_SYSTEM, "cannot measure %s: %s", result->id, problem);
    }
    return true;
}

static bool time_one_pass(struct session *session, double *seconds, struct error *err) {
    struct job job = session->job;
    const struct run *run = NULL;
    job.filters = STRINGS(session->arena, "doctor/compute");
    job.params = STRINGS(session->arena, arena_printf(session->arena, "passes=%d", SIZING_PASSES));
    job.time = job.unpaired_time = SIZING_TIME;
    if (!compare(session, &run, job, err)) return false;
    *seconds = case_metric(run->cases, "time")->value / SIZING_PASSES;
    return true;
}

/* Of both buffers together. The harness keeps copies of them, so they may take only a part of the memory. */
static uint64_t bytes_to_stream(const struct topology *topology) {
    uint64_t bytes = LEAST_STREAMED, most = topology_memory_bytes(topology) / MEMORY_SHARE;
    hwloc_obj_t cpu = hwloc_get_pu_obj_by_os_index(topology->hwloc, (unsigned)hwloc_bitmap_last(topology->allowed));
    for (hwloc_obj_t level = cpu; level; level = level->parent)
        if (hwloc_obj_type_is_dcache(level->type) && CACHES_STREAMED * level->attr->cache.size > bytes)
            bytes = CACHES_STREAMED * level->attr->cache.size;
    return most && most < bytes ? most : bytes;
}

static void print_case(struct arena *arena, const char *topic, const char *what, const struct case_result *result) {
    const struct comparison *pair = result->comparison;
    const char *text = arena_printf(arena, "%s, %s a call: %s%% in %s (%zu pairs)", what,
                                    clock_format_duration(arena, case_metric(result, "time")->value),
                                    number_describe(arena, 100 * pair->detectable),
                                    clock_format_duration(arena, pair->seconds), pair->pairs);
    bool is_false_alarm = verdict_is_change(pair->verdict);
    if (is_false_alarm)
        text = arena_printf(arena, "%s; but it was called a change from itself, %s", text,
                            comparison_describe(arena, pair));
    doctor_print_finding((struct doctor_finding){
        topic, is_false_alarm ? FINDING_WARNING : FINDING_FINE, text,
        is_false_alarm ? "measure again; if it repeats, trust no verdict of that size on this machine" : NULL});
}

static bool measure(struct session *session, struct error *err) {
    struct arena *arena = session->arena;
    struct job job = session->job;
    const struct run *run = NULL;
    double pass = 0;
    uint64_t bytes = bytes_to_stream(&session->lab.topology);
    if (!time_one_pass(session, &pass, err)) return false;
    double short_passes = ceil(SHORT_CALL / pass);
    strings_printf(arena, &job.params, "passes=%.0f,%.0f", short_passes, short_passes * LONG_CALL / SHORT_CALL);
    strings_printf(arena, &job.params, "n=%zu", (size_t)bytes / 2 / sizeof(float));
    job.measure_same_code = true;
    if (!compare(session, &run, job, err)) return false;
    printf("\nThe smallest slowdown that pairs would find nine times in ten, from pairing three kernels with "
           "themselves:\n");
    print_case(arena, "short", "arithmetic", &run->cases[0]);
    print_case(arena, "long", "arithmetic", &run->cases[1]);
    print_case(arena, "memory", arena_printf(arena, "a stream over %zu MiB", (size_t)bytes >> 20), &run->cases[2]);
    printf("Four times the --time about halves a figure. A change below the threshold is not reported in any case.\n");
    return true;
}

static bool measure_in(const char *folder, struct cli_call *call, struct job job, struct error *err) {
    struct arena *arena = call->arena;
    const char *suite = path_join(arena, folder, "suite");
    if (!folder_make(suite, err)) return false;
    for (const struct embedded_file *file = sensitivity_suite; file->name; file++)
        if (!file_write(path_join(arena, suite, file->name), file->data, (size_t)(file->end - file->data), err))
            return false;
    struct event_sink *display =
        display_open(arena, &((const struct settings *)call->settings)->report, (struct strings){0});
    struct quiet_sink quiet = {{emit_quietly, .is_live = display->is_live}, display};
    struct host host = {.data = path_join(arena, folder, "data"), .destination = {.anchors = "."}};
    struct session *session = NULL;
    job.suites = job.base_suites = STRINGS(arena, suite);
    job.threshold = NO_THRESHOLD;
    return session_open(arena, &session, host, &job, &quiet.sink, err) && measure(session, err);
}

bool sensitivity_measure(struct cli_call *call, struct job job, struct error *err) {
    const char *temporary = getenv("TMPDIR");
    char *folder = path_join(call->arena, temporary && *temporary ? temporary : "/tmp", "plumbline-doctor-XXXXXX");
    fflush(stdout);
    if (!supervisor_start(NULL, err)) return false;
    if (!mkdtemp(folder)) return fail_errno(err, "cannot make the folder %s", folder);
    bool ok = measure_in(folder, call, job, err);
    return file_remove_tree(folder, ok ? err : ERROR_IGNORED) && ok;
}
