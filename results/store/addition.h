/* A run on its way into the store. Private to results/store/. */
#pragma once

#include "base/map.h"
#include "results/runfile/run.h"
#include "results/store/sql.h"

struct addition {
    struct store *store;
    struct arena *arena;
    struct error *err;
    struct run run;
    const char *text;
    int64_t timeline_key, run_key;
    struct map metrics; /* by name, the one last looked up */
};

/* Runs an INSERT, and gives the new row's key unless `key` is NULL. */
bool addition_insert(struct addition *add, int64_t *key, const char *sql, const struct sql_value *values);
/* Both statements take the same values. */
bool addition_find_or_insert(struct addition *add, int64_t *key, const char *find, const char *make,
                             const struct sql_value *values);
/* These store a text, or JSON as text, and give its tag. NULL and an empty object have the tag 0. */
bool addition_keep_text(struct addition *add, int64_t *tag, const char *text);
bool addition_keep_json(struct addition *add, int64_t *tag, const json_t *value);
bool addition_add_case(struct addition *add, const struct case_result *result);
/* Marks a run as withdrawn or not, as its latest record says. */
bool records_apply_to_run(struct store *store, const char *run, struct error *err);
