/* A commit's stored results against those at its merge base, as for a pull request. */
#pragma once

#include "results/runfile/run.h"
#include "results/store/store.h"

struct compare_query {
    const char *project, *machine; /* NULL: all that measured the commit */
    const char *commit;            /* an id or its start. NULL: the run that started last, even a dirty one */
    const char *base;              /* NULL: the merge base, or for a commit of the tracked branch its first parent */
};

/* What the store knows of a case besides its comparison. */
struct case_findings {
    bool failed_before;             /* it failed at the base */
    struct comparison *also_slower; /* of further metrics, worst first */
    size_t also_slower_count;
};

struct stored_comparison {
    /* The commit's cases on one machine, each from its latest run, with `vanished` filled in. Each ok case has a
     * `comparison` whose `base_commit` is the nearest commit at or before the base at which the case was measured:
     * the run's own pair where that fits, else one from the base's history or the pairs since, with `pairs` 0.
     * A case with no baseline, an emulated one, or one whose machine has changed is incomparable, with the reason.
     * It is `interrupted` if a run was, and no other run of the commit has measured what that one left out. */
    struct run run;
    struct case_findings *findings; /* for each of the run's cases */
};

/* One for each project and machine. ERR_INPUT if the commit has no run, or the base is unknown. */
bool compare_with_base(struct store *store, struct arena *arena, struct stored_comparison **compared, size_t *count,
                       const struct compare_query *query, struct error *err);
/* The nearest commit that has a run in the store, from `base` back along first parents; NULL if none has. The clone
 * knows the commits in between, of which the store may never have heard. `project` may be NULL. */
bool merge_base_measured(struct store *store, struct arena *arena, const char **id, const char *project,
                         const char *root, const char *base, struct error *err);
