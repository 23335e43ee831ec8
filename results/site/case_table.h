/* One case's results over a range of runs, and functions that append them to a text as JSON. A site has tens of
 * millions of numbers, which is too many for jansson's trees. */
#pragma once

#include "results/history/line.h"

struct case_table {
    struct project *project;
    struct arena *arena;
    struct text *text;
    const struct packed_result **results; /* of the runs from `first` on; NULL where a run lacks the case */
    size_t first, count;
    uint32_t *metrics; /* their keys, by name. One whose unit or direction has changed has several */
    size_t metric_count;
    enum metric_role *roles; /* by key, as in the latest run that has each */
};

/* The key of the metric that was paired, else of the one that decides; 0 if there is none. */
uint32_t deciding_key(const struct project *project, const struct packed_result *result);
/* Loads a range of the line of all runs. */
struct case_table table_load(const struct line *all, struct arena *arena, struct text *text,
                             const struct tracked_case *tracked, struct span runs);
/* NULL if the run at that offset has none for the metric. For a pair, metric 0 stands for any. */
const struct packed_point *table_point(const struct case_table *table, size_t at, uint32_t metric);
const struct packed_pair *table_pair(const struct case_table *table, size_t at, uint32_t metric);

void put(struct text *text, const char *piece);
/* A comma, unless an array or an object has just begun. */
void put_separator(struct text *text);
/* After a separator: a whole number exactly, and any other to seven digits. */
void put_number(struct text *text, double number);
/* After a separator: a JSON string, or null. */
void put_string(struct text *text, const char *string);
/* The same for the stored text with that tag. */
void put_stored(const struct case_table *table, int64_t tag);
/* After a separator: its verdict, or "same code" if it is one by identity. */
void put_verdict(struct text *text, const struct packed_pair *pair);
/* After a separator: [EXPONENT, STEP...]. Each step is a whole number of 10^EXPONENT from the value before, or null
 * for a NAN. Whole numbers come out exactly, and others with at least `digits` digits. */
void put_steps(struct text *text, const double *values, size_t count, int digits);
/* After a separator: "[" and a first number. */
void start_array(struct text *text, int64_t first);
/* "[RUN", for the run at that offset. */
void start_row(const struct case_table *table, size_t at);
/* "{" and the members `metric`, `unit`, `better`, `of_build`, `follows_time` and, for a loaded table, `role`. */
void start_series(const struct case_table *table, uint32_t key);
