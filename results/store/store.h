/* The store: every run, in DATA/store.sqlite. Any number of processes may use it at once, and a change is on disk
 * before its call returns. One `struct store` serves one thread at a time. Unless a call says otherwise, its failure
 * is ERR_SYSTEM and has changed nothing. */
#pragma once

#include "base/text.h"

#define STORE_FILE "store.sqlite"
enum { STORE_BATCH_SECONDS = 1 };

struct run;
struct store;

enum store_mode {
    /* Makes the folder and the store if they are missing, and migrates an older store. A newer one is ERR_INPUT. */
    STORE_WRITABLE,
    /* The same for a caller that adds nothing. If the store is only readable, it leaves the folder untouched, and gives
     * the same answers: runs that are new are then analysed in memory. */
    STORE_READ_ONLY,
    /* A second handle on a store that is open as writable. It cannot write, never waits for a writer and never
     * analyses, so it shows the changes that another handle last worked out. */
    STORE_REPLICA,
};

/* Freeing the arena closes the store. */
bool store_open(struct arena *arena, struct store **out, const char *data_folder, enum store_mode mode,
                struct error *err);
/* Sets how long a write waits for another writer, which is 30 s at first. */
void store_set_wait(struct store *store, double seconds);
const char *store_path(const struct store *store);

/* Between a begin and store_end(), all calls see one state of the store. A writing transaction first waits for other
 * writers, and then keeps them waiting. Transactions do not nest, but inside a batch these three do nothing. */
bool store_begin_reading(struct store *store, struct error *err);
bool store_begin_writing(struct store *store, struct error *err);
/* Commits if `ok`, else rolls back. True if it committed. */
bool store_end(struct store *store, bool ok, struct error *err);

/* A batch joins the transactions inside it into one, which is much faster for many additions. Other writers wait
 * meanwhile, so end it after STORE_BATCH_SECONDS. An addition that fails with ERR_INPUT has changed nothing, and the
 * batch may go on; after any other failure pass `ok` as false, which undoes it all. True if it was committed. */
bool store_begin_batch(struct store *store, struct error *err);
bool store_end_batch(struct store *store, bool ok, struct error *err);

enum store_outcome {
    STORE_ADDED,
    STORE_REPEAT,   /* it was there already, layout and order of keys aside */
    STORE_CONFLICT, /* another run has its id; nothing changed */
};

/* Takes a run file's text and keeps it whole, so that unknown fields survive. An invalid one is ERR_INPUT.
 * Nothing is analysed until changes are asked for: see results/changes/changes.h. */
bool store_add_run(struct store *store, enum store_outcome *outcome, const char *text, size_t length,
                   struct error *err);
/* The same for a caller that has what run_parse() makes of the text. */
bool store_add_parsed_run(struct store *store, enum store_outcome *outcome, const struct run *run, const char *text,
                          struct error *err);

/* The id of every run, withdrawn ones too, oldest first. */
bool store_run_ids(struct store *store, struct arena *arena, struct strings *ids, struct error *err);
/* Whether a run has that id, even a withdrawn one. It reads only an index. */
bool store_has_run(struct store *store, bool *has, const char *id, struct error *err);
/* The run file as it first came, or NULL if no run has that id. */
bool store_run_text(struct store *store, struct arena *arena, const char **text, const char *id, struct error *err);

/* The ids, in strcmp order, of the cases with any status but skipped in the runs of that commit that are not dirty. */
bool store_measured_cases(struct store *store, struct arena *arena, struct strings *ids, const char *project,
                          const char *machine, const char *commit, struct error *err);

/* Writes one object a line, each with a "type". A run is its run file; runs come oldest first, and then the records
 * (results/store/records.h). Tokens are not exported. */
bool store_export(struct store *store, FILE *stream, struct error *err);
/* Adds one line of an export, or any run file or record. Lines may come in any order. ERR_INPUT if it is invalid. */
bool store_restore_line(struct store *store, enum store_outcome *outcome, const char *text, size_t length,
                        struct error *err);
