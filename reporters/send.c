/* --upload: into the spool, then from there to the collector. */
#include "base/clock.h"
#include "base/interrupt.h"
#include "reporters/reporter.h"
#include "reporters/upload.h"

#include <math.h>

/* Between the runs of a long job, a collector that is away gets one try in this many seconds at most, and no more than
 * this share of the time. */
static const double LEAST_REST = 30, MOST_TIME_LOST = 0.05;

/* By clock_now(). A process has one collector, so what one flush learns of it holds for the next. */
static _Atomic double asked_until, resting_until;

static bool check(const struct report_options *options, struct error *err) {
    return !options->upload || upload_check_url(options->upload, err);
}

static bool flush(const struct report_options *options, struct flush_counts *counts, bool once, struct error *err) {
    struct flush_pace pace = {options->upload_wait, once, asked_until, stderr};
    bool ok = spool_flush(counts, options->data, options->upload, options->token, &pace, err);
    asked_until = pace.not_before;
    return ok;
}

static void tell_sent(const struct report_options *options, size_t sent) {
    if (sent) fprintf(report_stream(options), "Uploaded %zu run%s\n", sent, sent == 1 ? "" : "s");
}

bool reporters_flush(const struct report_options *options, struct error *err) {
    struct flush_counts counts = {0};
    bool ok = !options->upload || flush(options, &counts, false, err);
    tell_sent(options, counts.sent);
    return ok;
}

bool reporters_try_upload(const struct report_options *options, size_t *sent, struct error *err) {
    struct flush_counts counts = {0};
    double start = clock_now();
    bool ok = !options->upload || start < resting_until || flush(options, &counts, true, err);
    if (!ok && counts.waiting) resting_until = clock_now() + fmax(LEAST_REST, (clock_now() - start) / MOST_TIME_LOST);
    *sent = counts.sent;
    return ok;
}

static bool flush_in_passing(const struct report_options *options, struct error *err) {
    size_t sent = 0;
    bool ok = reporters_try_upload(options, &sent, err);
    tell_sent(options, sent);
    if (ok || err->kind == ERR_INTERRUPTED) return ok;
    fprintf(stderr, "warning: not uploaded yet: %s\n", err->cause);
    return true;
}

static bool write_run(const struct report_options *options, const struct run *run, const char *text,
                      struct error *err) {
    if (!options->upload) return true;
    if (!spool_add(options->data, run->id, text, err)) return false;
    if (interrupt_signal()) {
        fputs("Not uploaded yet; bench-run flush sends it\n", stderr);
        return true;
    }
    return options->upload_may_wait ? flush_in_passing(options, err) : reporters_flush(options, err);
}

const struct reporter upload_reporter = {.check = check, .write = write_run};
