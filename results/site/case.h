/* The content of a case's files. For charts.c. */
#pragma once

#include "results/changes/listing.h"
#include "results/site/case_table.h"
#include "results/site/parts.h"

/* Those of the tracked branch and of the runs without a commit, sorted. */
bool case_changes(const struct timeline *timeline, const struct change_lister *listing);

/* The table holds all of the timeline's runs. `samples_path` is NULL if the case has no samples. */
bool case_text(const struct timeline *timeline, const struct case_table *table, const struct tracked_case *tracked,
               const char *samples_path);
bool case_has_samples(const struct case_table *table);
void samples_text(const struct case_table *table);
