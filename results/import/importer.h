/* An importer reads one format. To add one, write its file and name it in registry.c. */
#pragma once

#include "results/import/import.h"
#include "results/import/source.h"
#include "results/runfile/readings.h"

/* The import of one file. */
struct import {
    struct arena *arena;
    struct store *store;
    const struct import_options *options;
    struct source *source;
    struct import_report *report;
    struct error *err;
    const char *project;  /* that of the repository, as bench-run names it */
    struct map commits;   /* as git described them, by revision */
    struct map remarks;   /* those already made */
    size_t pending;       /* additions in the open batch */
    double batch_started; /* 0 while none is open */
};

struct importer {
    const char *name;
    bool by_line; /* it is recognised by its first line, and reads on by itself */
    bool (*recognises)(const struct source *source);
    bool (*read)(struct import *import);
};

/* NULL if the source is in no known format. */
const struct importer *importer_for(const struct source *source, bool by_line);
const char *importer_names(struct arena *arena);

void import_remark(struct import *import, const char *format, ...) PRINTF_LIKE(2);
/* Stores a run file or a record. One that is invalid, or whose id the store has for another, is refused with a
 * remark that starts with `origin`, and the import goes on. */
bool import_text(struct import *import, const char *text, size_t length, const char *origin);
/* Commits, or unless `ok` undoes, what import_text() has added since the last commit. */
bool import_end_batch(struct import *import, bool ok);

/* Finishes the readings, and stores them as a run. `run` has what else the file tells; the options override it. */
bool import_run(struct import *import, struct run run, struct readings *readings);
/* Puts the commit that --commit names in place of `commit`. */
bool import_named_commit(struct import *import, struct run_commit *commit);
/* A time as another tool wrote it, in our form; without a zone it is UTC. NULL for NULL and for what is no time. */
const char *import_time(struct arena *arena, const char *text);
const char *import_time_from_seconds(struct arena *arena, double seconds);
/* A number, also if it was written as a string; else NaN. */
double import_number(const json_t *value);
/* Adds a number, or each of a list of numbers, times `scale`. */
void import_samples(struct readings *readings, const char *name, struct metric_def measure, const json_t *values,
                    double scale);
