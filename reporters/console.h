/* The table of results, a row as each case finishes. */
#pragma once

#include "results/runfile/run.h"

struct table {
    FILE *stream;
    int id_width;
    bool has_flops, has_bytes, has_baseline;
    const char *against; /* the heading of the comparison's column, or NULL */
};

struct table table_open(FILE *stream);
/* Makes room for a case. */
void table_fit(struct table *table, const char *id);
void table_print_header(const struct table *table);
void table_print_row(const struct table *table, const struct case_result *result);
/* As "+3.1% [+2.7, +3.5] slower". */
const char *comparison_describe(struct arena *arena, const struct comparison *comparison);

static const double NOISY_SPREAD = 0.05;
/* The MAD of the samples of `time` over its value; 0 for a case without one. */
double time_spread(const struct case_result *result);
