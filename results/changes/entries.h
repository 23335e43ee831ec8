/* One case along a line. It has an entry for each place where it ran, or where a whole run of its suite lacked it. */
#pragma once

#include "results/history/line.h"

enum state { STATE_OK, STATE_FAILED, STATE_ABSENT /* a whole run of its suite lacks it */ };

struct case_entry {
    const struct place *place;
    enum state state;
    const struct run_row *run;          /* the latest that ran the case, or missed it */
    const struct packed_result *result; /* of that run */
    const struct packed_pair *pair;     /* the latest that decided, else the latest */
    const struct run_row *paired_run;
    const struct run_row *const *runs; /* all of the place, with their results */
    const struct packed_result *const *results;
};

struct entries {
    struct case_entry *items;
    size_t count;
};

/* Loads the entries of the places [from, to). Returns false if the store cannot be read, with the error in the project.
 */
bool entries_load(const struct line *line, struct arena *arena, struct entries *entries,
                  const struct tracked_case *tracked, size_t from, size_t to);
/* The median over the runs that had the latest one's processor. False if none has the metric. */
bool entry_value(const struct case_entry *entry, uint32_t metric, double *value);
/* Whether the run has a case of any of these suites. */
bool run_has_any(const struct run_row *run, struct strings suites);

static inline bool pair_decides(const struct packed_pair *pair) {
    return pair && pair->verdict != VERDICT_INCONCLUSIVE;
}

/* The standard deviation of values in order, from their differences, so that steps do not inflate it. */
double noise_of(const double *values, size_t count);
