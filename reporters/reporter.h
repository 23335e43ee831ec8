/* The outputs of a run. To add one, write a file here and name it in registry.c, or in documents.c. */
#pragma once

#include "reporters/report.h"

struct report_options {
    const char *data;
    const char *json; /* a file, or "-" */
    const char *gbench_json;
    const char *markdown, *html, *junit, *csv;
    const char *upload; /* a collector's URL */
    const char *token;
    double upload_wait; /* as in struct flush_pace */
};

/* Each function returns true at once if the options do not ask for this output. */
struct reporter {
    /* Before anything is measured: could this output be written? May be NULL. */
    bool (*check)(const struct report_options *options, struct error *err);
    /* `text` is the run file. */
    bool (*write)(const struct report_options *options, const struct run *run, const char *text, struct error *err);
};

bool reporters_check(const struct report_options *options, struct error *err);
/* Writes the files that the options name. One that fails does not keep the others from being written.
 * `text` has a run file on each line, of which `first` is the first. */
bool reporters_write(const struct report_options *options, const struct report *report, const struct run *first,
                     const char *text, struct error *err);
/* Uploads all that is in the spool, if the options name a collector. */
bool reporters_flush(const struct report_options *options, struct error *err);
/* One try at what is in the spool, unless the collector was away a moment ago. */
bool reporters_try_upload(const struct report_options *options, size_t *sent, struct error *err);

/* Those of the outputs that need no run: Markdown, HTML, JUnit and CSV. */
bool documents_check(const struct report_options *options, struct error *err);
bool documents_write(const struct report_options *options, const struct report *report, struct error *err);

/* Every output file that the options name. */
struct strings report_paths(struct arena *arena, const struct report_options *options);
/* Where text for people goes: standard output, unless a file does. */
FILE *report_stream(const struct report_options *options);
/* For an option that names an output file. Both take "-" for standard output. */
bool report_check_path(const char *path, struct error *err);
bool report_write_path(const char *path, const char *text, struct error *err);
