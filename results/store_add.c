/* Adding a run: its file, and the rows that index it. */
#include "results/store.h"

#include "base/hash.h"
#include "results/runfile/read.h"
#include "results/sql.h"

#include <math.h>

struct addition {
    struct store *store;
    struct arena *arena;
    struct error *err;
    struct run run;
    const char *text;
    int64_t timeline_key, run_key;
};

static bool insert(struct addition *add, int64_t *key, const char *sql, const struct sql_value *values) {
    if (!sql_run(add->store, NULL, sql, values, add->err)) return false;
    if (key) *key = sqlite3_last_insert_rowid(add->store->db);
    return true;
}

/* Both statements take the same values. */
static bool find_or_insert(struct addition *add, int64_t *key, const char *find, const char *make,
                           const struct sql_value *values) {
    return sql_run(add->store, key, find, values, add->err) && (*key || insert(add, key, make, values));
}

static bool add_point(struct addition *add, int64_t case_key, const struct metric *metric) {
    int64_t series = 0;
    double low = metric->value, high = metric->value;
    for (size_t i = 0; i < metric->sample_count; i++) {
        low = fmin(low, metric->samples[i]);
        high = fmax(high, metric->samples[i]);
    }
    return find_or_insert(add, &series, "SELECT key FROM series WHERE case_key = ? AND metric = ?",
                          "INSERT INTO series (case_key, metric) VALUES (?, ?)",
                          VALUES(sql_integer(case_key), sql_text(metric->name))) &&
           insert(add, NULL,
                  "INSERT INTO points (series, run, value, low, high, samples, unit, higher_is_better)"
                  " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                  VALUES(sql_integer(series), sql_integer(add->run_key), sql_real(metric->value), sql_real(low),
                         sql_real(high), sql_integer((int64_t)metric->sample_count), sql_text(metric->unit),
                         sql_integer(metric->higher_is_better)));
}

static bool add_case(struct addition *add, const struct case_result *result) {
    int64_t key = 0;
    struct digest file = hash_strings(STRINGS(add->arena, add->run.project, add->run.machine, result->id));
    bool ok = find_or_insert(add, &key, "SELECT key FROM cases WHERE timeline = ? AND id = ? AND file = ?",
                             "INSERT INTO cases (timeline, id, file) VALUES (?, ?, ?)",
                             VALUES(sql_integer(add->timeline_key), sql_text(result->id), sql_text(file.hex))) &&
              insert(add, NULL, "INSERT INTO outcomes (case_key, run, status, checked, message) VALUES (?, ?, ?, ?, ?)",
                     VALUES(sql_integer(key), sql_integer(add->run_key), sql_text(case_status_name(result->status)),
                            sql_integer(result->checked), sql_text(result->message)));
    for (size_t i = 0; ok && result->status == CASE_OK && i < result->metric_count; i++)
        ok = add_point(add, key, &result->metrics[i]);
    return ok;
}

static bool add_timeline(struct addition *add) {
    struct digest file = hash_strings(STRINGS(add->arena, add->run.project, add->run.machine));
    return find_or_insert(add, &add->timeline_key,
                          "SELECT key FROM timelines WHERE project = ? AND machine = ? AND file = ?",
                          "INSERT INTO timelines (project, machine, file) VALUES (?, ?, ?)",
                          VALUES(sql_text(add->run.project), sql_text(add->run.machine), sql_text(file.hex)));
}

static struct sql_value time_value(const char *text) {
    double seconds = 0;
    return sql_real(text && run_parse_time(&seconds, text) ? seconds : 0);
}

static bool add_run_row(struct addition *add) {
    const struct run_commit *commit = &add->run.commit;
    return insert(add, &add->run_key,
                  "INSERT INTO runs (id, timeline, started, commit_id, dirty, branch, subject, author, committed,"
                  " depth) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  VALUES(sql_text(add->run.id), sql_integer(add->timeline_key), time_value(add->run.started),
                         sql_text(commit->id), sql_integer(commit->dirty), sql_text(commit->branch),
                         sql_text(commit->subject), sql_text(commit->author), time_value(commit->time),
                         sql_integer(commit->depth)));
}

static bool add_rows(struct addition *add) {
    const struct run *run = &add->run;
    bool ok = add_timeline(add) && add_run_row(add) &&
              insert(add, NULL, "INSERT INTO run_files (run, text) VALUES (?, ?)",
                     VALUES(sql_integer(add->run_key), sql_text(add->text)));
    for (size_t i = 0; ok && i < run->commit.parents.count; i++)
        ok = insert(add, NULL,
                    "INSERT OR IGNORE INTO parents (project, commit_id, position, parent) VALUES (?, ?, ?, ?)",
                    VALUES(sql_text(run->project), sql_text(run->commit.id), sql_integer((int64_t)i),
                           sql_text(run->commit.parents.items[i])));
    for (size_t i = 0; ok && i < run->case_count; i++) ok = add_case(add, &run->cases[i]);
    return ok;
}

/* Leaves out the "type" that an export adds. */
static bool parse_content(struct addition *add, json_t **content, const char *text) {
    if (!json_parse(add->arena, content, text, strlen(text), "run file", add->err)) return false;
    json_object_del(*content, "type");
    return true;
}

static bool add_unless_known(struct addition *add, enum store_outcome *outcome) {
    const char *known = NULL;
    json_t *stored = NULL, *offered = NULL;
    if (!store_run_text(add->store, add->arena, &known, add->run.id, add->err)) return false;
    *outcome = STORE_ADDED;
    if (!known) return add_rows(add);
    if (!parse_content(add, &stored, known) || !parse_content(add, &offered, add->text)) return false;
    *outcome = json_equal(stored, offered) ? STORE_REPEAT : STORE_CONFLICT;
    return true;
}

bool store_add_run(struct store *store, enum store_outcome *outcome, const char *text, size_t length,
                   struct error *err) {
    struct arena arena = {0};
    struct addition add = {store, &arena, err, .text = arena_strndup(&arena, text, length)};
    bool ok = run_parse(&arena, &add.run, text, length, err) && sql_begin_writing(store, err) &&
              sql_finish(store, add_unless_known(&add, outcome), err);
    arena_free(&arena);
    return ok;
}
