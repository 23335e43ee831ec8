/* One case's results, written as text: a site has numbers by the ten million, too many for trees of JSON. */
#pragma once

#include "results/history/line.h"

struct sheet {
    struct project *project;
    struct arena *arena;
    struct text *text;
    const struct packed_result **results; /* of the runs from `first` on; NULL where a run lacks the case */
    size_t first, count;
    uint32_t *metrics; /* their keys, by name. One whose unit or direction has changed has several */
    size_t metric_count;
};

/* Loads the runs [first, end) of the line of all runs. */
bool sheet_load(struct sheet *sheet, const struct line *all, const struct tracked_case *tracked, size_t first,
                size_t end);
/* NULL if the run at that offset has none for the metric. */
const struct packed_point *sheet_point(const struct sheet *sheet, size_t at, uint32_t metric);
const struct packed_pair *sheet_pair(const struct sheet *sheet, size_t at, uint32_t metric);

void put(struct text *text, const char *piece);
/* A comma, unless an array or an object has just begun. */
void put_separator(struct text *text);
void put_integer(struct text *text, int64_t number);
/* After a separator: a whole number exactly, and any other to seven digits. */
void put_number(struct text *text, double number);
/* After a separator: a JSON string, or null. */
void put_string(const struct sheet *sheet, const char *string);
/* After a separator: its verdict, or "same code" if it is one by identity. */
void put_verdict(struct text *text, const struct packed_pair *pair);
/* [EXPONENT, STEP...]: each step is a whole number of 10^EXPONENT from the value before, or null for a NAN. Whole
 * numbers come out exactly, and others with at least `digits` digits. */
void put_steps(struct text *text, const double *values, size_t count, int digits);
/* "[RUN", for the run at that offset. */
void start_row(const struct sheet *sheet, size_t at);
/* "{" and the members `metric`, `unit` and `better`. */
void start_series(const struct sheet *sheet, uint32_t key);
