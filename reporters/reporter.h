/* The outputs of a run: files, and the upload to a collector. */
#pragma once

#include "reporters/report.h"

/* Under the data folder. A run goes to the spool as ID.json, and leaves it only when a collector has stored it. */
#define SPOOL_FOLDER "spool"

struct report_options {
    const char *data;
    const char *json, *gbench_json, *markdown, *html, *junit, *csv; /* each a file, "-" or NULL */
    const char *upload;                                             /* a collector's URL */
    double upload_wait; /* give up when no run has gone for so many seconds; 0 stands for the default */
};

/* Before anything is measured: could the outputs be written? */
bool reporters_check(const struct report_options *options, struct error *err);
/* Writes the files that the options name. One that fails does not keep the others from being written. The last error
 * is returned, and earlier ones are printed. */
bool reporters_write(const struct report_options *options, const struct report *report, struct error *err);
/* Every output file that the options name. */
struct strings report_paths(struct arena *arena, const struct report_options *options);
/* Where text for people goes: standard output, unless a file does. */
FILE *report_stream(const struct report_options *options);
/* For an option that names an output file. Both take "-" for standard output. */
bool report_check_path(const char *path, struct error *err);
bool report_write_path(const char *path, const char *text, struct error *err);

/* Whether `url` can be a collector's address; ERR_INPUT if not. Connects to nothing. */
bool upload_check_url(const char *url, struct error *err);
/* The token in BENCH_TOKEN, or NULL. */
const char *upload_token(struct arena *arena);

/* Each spooled run is counted once. All but the sent ones stay in the spool. */
struct flush_counts {
    size_t sent;
    size_t refused; /* something is wrong with this run, or the token is not for its machine */
    size_t waiting; /* the collector could not be reached, or could not take any run */
};

/* Sends the runs to options->upload, oldest first. A refused run does not hold up the rest. A transient failure is
 * tried again, with back-off and a note on standard error. Any number may flush one spool at once.
 * Fails if any run stays: with ERR_INPUT if the user must mend something, ERR_SYSTEM if trying later may do, or
 * ERR_INTERRUPTED. `counts` is filled either way. */
bool spool_flush(struct flush_counts *counts, const struct report_options *options, struct error *err);
/* The same between the runs of a job: it tries once, and not at all if the collector was away a moment ago. */
bool spool_try_flush(struct flush_counts *counts, const struct report_options *options, struct error *err);
/* Flushes if the options name a collector, and says how many runs went. */
bool reporters_flush(const struct report_options *options, struct error *err);
