/* The table of results, a row as each case finishes. */
#pragma once

#include "results/runfile/run.h"

struct table {
    FILE *stream;
    int id_width;
    bool has_flops, has_bytes;
};

struct table table_open(FILE *stream);
/* Makes room for a case. */
void table_fit(struct table *table, const char *id);
void table_print_header(const struct table *table);
void table_print_row(const struct table *table, const struct case_result *result);
