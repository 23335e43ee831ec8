/* Turns stored findings into changes, adding their ids, recoveries and triage. Call these inside the transaction in
 * which the project was loaded, after changes_analyse(). A failure is in the project's `err`. */
#pragma once

#include "results/changes/finding.h"

struct change_lister {
    struct arena *arena; /* for the changes, which also point into the project */
    struct changes *changes;
    const char *case_id; /* only this one, and then without `common` */
    const char *commit;  /* only those at a commit whose id starts so */
    bool only_fresh;
    bool diffs;
    bool without_common; /* which takes most of the time */
};

/* Appends the changes of a line that changes_analyse() keeps: the trunk's, or that of the runs without a commit. */
bool list_stored(const struct change_lister *listing, const struct line *line, bool loose);
/* Those of all machines, or of one. */
bool list_project(const struct change_lister *listing, struct project *project, const char *machine,
                  const char *branch);
void changes_sort(struct changes *changes);

/* The rest works on the changes of one line, in order of case, metric and place. */

/* Sets `recovered`, `recovered_by` and `recovery`. */
bool find_recoveries(const struct line *line, struct change *changes, size_t count);
/* Sets `triage`, and the `id` by which it knew the change. */
void attach_triage(const struct line *line, struct arena *arena, struct change *changes, const struct finding *findings,
                   size_t count);
/* Whether another metric of the case tells of the same change in its speed, and better. */
bool is_echo(const struct line *line, struct findings findings, size_t at);
/* Sets `common` in the changes of one group. */
bool find_common(const struct line *line, struct arena *arena, struct change *const *group, size_t count, size_t place);
