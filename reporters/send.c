/* --upload: into the spool, then from there to the collector. */
#include "base/interrupt.h"
#include "reporters/reporter.h"
#include "reporters/upload.h"

static bool check(const struct report_options *options, struct error *err) {
    return !options->upload || upload_check_url(options->upload, err);
}

bool reporters_flush(const struct report_options *options, struct error *err) {
    struct flush_counts counts = {0};
    bool ok = !options->upload || spool_flush(&counts, options->data, options->upload, options->token, err);
    if (counts.sent) fprintf(report_stream(options), "Uploaded %zu run%s\n", counts.sent, counts.sent == 1 ? "" : "s");
    return ok;
}

static bool write_run(const struct report_options *options, const struct run *run, const char *text,
                      struct error *err) {
    if (!options->upload) return true;
    if (!spool_add(options->data, run->id, text, err)) return false;
    if (interrupt_signal()) {
        fputs("Not uploaded yet; bench-run flush sends it\n", stderr);
        return true;
    }
    if (reporters_flush(options, err)) return true;
    if (!options->upload_may_wait || err->kind == ERR_INTERRUPTED) return false;
    fprintf(stderr, "warning: not uploaded yet: %s\n", err->cause);
    return true;
}

const struct reporter upload_reporter = {.check = check, .write = write_run};
