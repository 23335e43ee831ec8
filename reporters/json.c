/* --json: the run file. */
#include "reporters/reporter.h"

static bool check(const struct report_options *options, struct error *err) {
    return !options->json || report_check_path(options->json, err);
}

static bool write_run(const struct report_options *options, const struct run *run, const char *text,
                      struct error *err) {
    (void)run;
    return !options->json || report_write_path(options->json, text, err);
}

const struct reporter json_reporter = {.check = check, .write = write_run};
