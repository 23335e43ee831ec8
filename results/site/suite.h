/* The content of a suite's files: a summary, and its history in tiles of runs. For data.c. */
#pragma once

#include "results/site/parts.h"

/* Few enough that a collector makes a tile of thousands of cases at once. */
enum { TILE_RUNS = 128 };

/* A machine's cases whose ids agree up to the first "/". Those without one are of the suite "". */
struct site_suite {
    const char *name;
    const struct tracked_case **cases;
    size_t count;
    bool *in_run; /* by the run's index, after suite_find_runs() */
};

struct site_suites {
    struct site_suite *items;
    size_t count;
};

/* After machine_load_cases(). */
struct site_suites site_suites(struct arena *arena, const struct machine *machine);
void suite_find_runs(struct arena *arena, struct site_suite *suite, const struct line *all);
/* Whether any run from `first` on, up to TILE_RUNS of them, has the suite. */
bool suite_has_tile(const struct site_suite *suite, const struct line *all, size_t first);

/* Takes the reference to `tiles`. NULL on a failure. */
json_t *suite_json(const struct timeline *timeline, struct arena *arena, const struct site_suite *suite, json_t *tiles);
bool tile_text(const struct line *all, struct text *text, const struct site_suite *suite, size_t first);
