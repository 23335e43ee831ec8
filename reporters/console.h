/* The table of results, a row as each case finishes. */
#pragma once

#include "results/runfile/run.h"

struct table {
    FILE *stream;
    int id_width;
    bool has_flops, has_bytes, has_baseline;
    const char *against; /* the heading of the comparison's column, or NULL */
    bool has_header, names_metrics;
};

struct table table_open(FILE *stream);
/* Makes room for a case. */
void table_fit(struct table *table, const char *id);
/* A row shows the case's first metric. The header comes with the first row, and again with the first that is not
 * about `time`, since such rows need more columns. */
void table_print_row(struct table *table, const struct case_result *result);

/* The lines under the table. */
void summary_print(FILE *stream, const struct run *run);

static const double NOISY_SPREAD = 0.05;
/* The MAD of the samples of the first metric over its value; 0 for a case without one. */
double case_spread(const struct case_result *result);
