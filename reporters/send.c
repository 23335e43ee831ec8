/* --upload: from the spool to the collector. */
#include "base/clock.h"
#include "reporters/reporter.h"
#include "reporters/upload.h"

#include <math.h>

/* Between the runs of a long job, a collector that is away gets one try in this many seconds at most, and no more than
 * this share of the time. */
static const double LEAST_REST = 30, MOST_TIME_LOST = 0.05;

/* By clock_now(). A process has one collector, so what one flush learns of it holds for the next. */
static _Atomic double asked_until, resting_until;

static bool flush(const struct report_options *options, struct flush_counts *counts, bool once, struct error *err) {
    struct flush_pace pace = {options->upload_wait, once, asked_until, stderr};
    bool ok = spool_flush(counts, options->data, options->upload, options->token, &pace, err);
    asked_until = pace.not_before;
    return ok;
}

bool reporters_flush(const struct report_options *options, struct error *err) {
    struct flush_counts counts = {0};
    bool ok = !options->upload || flush(options, &counts, false, err);
    if (counts.sent) fprintf(report_stream(options), "Uploaded %zu run%s\n", counts.sent, counts.sent == 1 ? "" : "s");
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
