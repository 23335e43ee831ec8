/* An importer reads one format. To add one, write its file and name it in registry.c. */
#pragma once

#include "results/import/import.h"
#include "results/runfile/readings.h"

enum { SOURCE_SIZE_LIMIT = 256 << 20 }; /* of what is held at once: the file, or one line of an export */

/* A file that is being imported. */
struct source {
    const char *name;
    FILE *stream;
    double modified;   /* seconds since 1970 */
    struct text text;  /* what was last read, without a byte-order mark */
    size_t line;       /* the number of its last line */
    json_t *json;      /* the JSON in the text, if there is any */
    size_t json_start; /* its offset in the text */
};

/* The arena closes it. */
bool source_open(struct arena *arena, struct source **source, const char *path, struct error *err);
/* Appends the text up to the end of the next line that is not blank. */
bool source_read_line(struct source *source, struct error *err);
bool source_read_rest(struct source *source, struct error *err);
bool source_is_blank(const struct source *source);
/* Sets source->json, or leaves it NULL if no JSON begins in the text. What a program printed above it is passed over,
 * as is the assignment that makes a script of it. */
bool source_parse(struct arena *arena, struct source *source, struct error *err);

/* The import of one file. */
struct import {
    struct arena *arena;
    struct store *store;
    struct import_options options;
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

/* Finishes the readings, and stores them as a run. `run` has what else the file tells; the options override it. */
bool import_run(struct import *import, struct run run, struct readings *readings);
/* Puts the commit that --commit names in place of `commit`. */
bool import_named_commit(struct import *import, struct run_commit *commit);
/* A time as another tool wrote it, in our form; without a zone it is UTC. NULL for NULL and for what is no time. */
const char *import_time(struct arena *arena, const char *text);
const char *import_time_from_seconds(struct arena *arena, double seconds);
/* A number, also if it was written as a string; else NaN. */
double import_number(const json_t *value);
/* Adds a number, or each of a list of numbers. */
void import_samples(struct readings *readings, const char *name, struct metric_def measure, const json_t *values);

/* Reads a list of {"name", "value", "unit"}, as both of github-action-benchmark's formats have it. Puts `prefix` before
 * each name. `bigger`: the action was told that bigger is better. */
void action_read_benches(struct readings *readings, const json_t *benches, const char *prefix, bool bigger);

/* Reads CSV as programs and spreadsheets write it. */
struct csv {
    const char *rest;
    char separator;
    size_t line; /* on which `rest` begins */
};

/* Takes the next row, with its cells trimmed. False if a quote is never closed. */
bool csv_read_row(struct arena *arena, struct strings *cells, struct csv *csv);
