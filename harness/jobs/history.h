/* bench-run history: each first-parent commit of a range that is not yet measured, oldest first. */
#pragma once

#include "harness/jobs/session.h"

bool history_run(struct session *session, const char *range, bool again, struct error *err);

/* Its parts, for a history that other machines measure. */

struct history {
    const struct session *session;
    const char *range, *branch;
    const char *from, *to; /* full ids */
    struct strings commits;
};

struct history_visit {
    const char *commit, *branch;
    size_t index, count;  /* its place in the range */
    size_t later;         /* the commits that will follow it here */
    struct strings known; /* the cases to leave out */
    /* What became of it. */
    bool has_cases, measured;
    bool complete; /* measuring it again would add nothing */
};

struct history_tally {
    size_t measured, known;  /* commits */
    struct strings *changes; /* for each commit, a line for each */
};

bool history_open(struct arena *arena, struct history *history, const struct session *session, const char *range,
                  struct error *err);
/* The cases of that commit and machine that are in the store. */
bool history_known(struct arena *arena, struct strings *ids, const struct session *session, const char *machine,
                   const char *commit, struct error *err);
/* Measures and reports one commit, in a turn of its own. `run` has no case if there was nothing to measure. */
bool history_visit(struct arena *arena, struct session *session, struct history_visit *visit, struct run *run,
                   struct error *err);
/* A line for each change that the run shows. */
struct strings history_changes(struct arena *arena, const struct run *run);
/* The closing lines. Fails with ERR_INPUT if no commit had a case. */
bool history_sum_up(struct arena *arena, const char **text, const struct history *history,
                    const struct history_tally *tally, struct error *err);
