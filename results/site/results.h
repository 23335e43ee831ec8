/* All of a machine's results, a few runs to a file, for the commit page. web/src/commit/data.ts describes them. */
#pragma once

#include "results/site/parts.h"

/* The timeline's member that names the files. After machine_load_cases(). */
json_t *result_files_json(struct arena *arena, const struct timeline *timeline);
bool wants_results(const struct site_sink *sink, const struct project *project, const struct machine *machine);
bool give_results(const struct site_sink *sink, const struct timeline *timeline);

/* One case's part of a file. `metrics` numbers them as they first appear in the file, from 1, by key. */
struct case_table;
struct metric_numbers {
    uint32_t *by_key, *keys;
    size_t count;
};

enum { MOST_RUNS_A_FILE = 64 };
bool put_results(const struct case_table *table, struct metric_numbers *metrics);
