/* The one order in which a run changes what lasts: its journal, the spool, the store, the anchors.
 *
 * The journal is DATA/pending/ID.jsonl. It gets each case as that finishes, again if a second pass returns to it, and
 * then the whole run file. The other three follow from it, and it is removed when they have. If the process dies or a
 * step fails, journals_recover() takes the steps that are left. So no finished case is lost, a stored run is never left
 * out of the spool, and an anchor never gets ahead of the store. After a power cut the journal may be gone, but then no
 * anchor has moved either. */
#pragma once

#include "harness/anchors/anchors.h"
#include "harness/jobs/changes.h"

/* Where a run goes. Paths are absolute, or start from the data folder. */
struct destination {
    const char *spool;          /* what the path of its file has before "ID.json"; NULL if it is not to be sent */
    bool store;                 /* it goes into the data folder's store */
    const char *anchors;        /* the folder that holds anchors/ */
    const char *shared_anchors; /* where `anchors` is one node's copy, the folder that all nodes add to; else NULL */
};

struct journal {
    struct arena arena;
    const char *data, *path;
    FILE *file; /* NULL for a run that goes nowhere */
    struct destination destination;
    const char *id, *text;
    bool is_spooled;
    struct anchor_move *moves;
    struct strings moved; /* the case of each move */
    size_t move_count;
};

/* Takes a run that has no case yet. Call journal_close() whether or not this succeeds. */
bool journal_open(struct journal *journal, const char *data, struct destination destination, const struct run *run,
                  struct error *err);
/* Adds one of the run's cases. `move` is what that asks of its anchors, or NULL; it counts only while the case is ok.
 * With `again`, the result replaces the case's earlier one, and a move replaces the earlier move. */
bool journal_add_case(struct journal *journal, const struct run *run, const struct case_result *result, bool again,
                      const struct anchor_move *move, struct error *err);
/* Records the run file, and takes all further steps. After a failure the journal stays for journals_recover(). */
bool journal_commit(struct journal *journal, const char *text, struct error *err);
/* With `discard`, the run is dropped. */
void journal_close(struct journal *journal, bool discard);

/* Finishes each journal that no living process holds. One whose run has moved an anchor with a change stays until a
 * report takes that run. `report` may be NULL. */
bool journals_recover(const char *data, const struct late_report *report, struct error *err);
/* The spool and the store alone, for a run that another machine holds until this has succeeded. Any thread may call. */
bool run_keep(const char *data, struct destination destination, const char *id, const char *text, struct error *err);
