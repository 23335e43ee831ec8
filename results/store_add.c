/* Adding a run: its file, and the rows that index it. */
#include "results/store.h"

#include "base/hash.h"
#include "results/records.h"
#include "results/runfile/read.h"
#include "results/sql.h"
#include "results/tag.h"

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

static bool add_facts(struct addition *add, int64_t *key, const json_t *facts) {
    const char *text = canonical_json(add->arena, facts);
    struct digest hash = hash_bytes(text, strlen(text));
    return find_or_insert(add, key, "SELECT key FROM facts WHERE hash = ? AND json = ?",
                          "INSERT INTO facts (hash, json) VALUES (?, ?)", VALUES(sql_text(hash.hex), sql_text(text)));
}

static bool add_mention(struct addition *add, const char *commit) {
    return !commit || insert(add, NULL, "INSERT OR IGNORE INTO mentions (tag, commit_id) VALUES (?, ?)",
                             VALUES(sql_integer(tag_of(commit)), sql_text(commit)));
}

static bool add_comparison(struct addition *add, int64_t series, const struct comparison *pair) {
    return add_mention(add, pair->base_commit) && add_mention(add, pair->change_from) &&
           insert(add, NULL,
                  "UPDATE points SET verdict = ?, ratio = ?, ratio_low = ?, ratio_high = ?, threshold = ?, base = ?,"
                  " since = ?, kind = ? WHERE series = ? AND run = ?",
                  VALUES(sql_integer(pair->verdict), sql_real(pair->ratio), sql_real(pair->low), sql_real(pair->high),
                         sql_real(pair->threshold), sql_integer(tag_of(pair->base_commit)),
                         sql_integer(tag_of(pair->change_from)), sql_text(pair->change_kind), sql_integer(series),
                         sql_integer(add->run_key)));
}

static bool add_point(struct addition *add, int64_t *series, int64_t case_key, const struct metric *metric,
                      int64_t setting, int64_t code) {
    double low = metric->value, high = metric->value;
    for (size_t i = 0; i < metric->sample_count; i++) {
        low = fmin(low, metric->samples[i]);
        high = fmax(high, metric->samples[i]);
    }
    return find_or_insert(
               add, series,
               "SELECT key FROM series WHERE case_key = ? AND metric = ? AND unit = ? AND higher_is_better = ?",
               "INSERT INTO series (case_key, metric, unit, higher_is_better) VALUES (?, ?, ?, ?)",
               VALUES(sql_integer(case_key), sql_text(metric->name), sql_text(metric->unit),
                      sql_integer(metric->higher_is_better))) &&
           insert(add, NULL,
                  "INSERT INTO points (series, run, value, low, high, samples, setting, code)"
                  " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                  VALUES(sql_integer(*series), sql_integer(add->run_key), sql_real(metric->value), sql_real(low),
                         sql_real(high), sql_integer((int64_t)metric->sample_count), sql_integer(setting),
                         sql_integer(code)));
}

static bool add_points(struct addition *add, int64_t case_key, const struct case_result *result) {
    const struct comparison *pair = result->comparison;
    const char *paired = !pair || pair->verdict == VERDICT_INCOMPARABLE ? "" : pair->metric ? pair->metric : "time";
    int64_t setting = tag_of_json(setting_json(add->arena, add->run.environment, result->placement));
    int64_t code = tag_of_json(code_json(add->arena, result->artifact));
    for (const struct metric *metric = result->metrics; metric && metric < result->metrics + result->metric_count;
         metric++) {
        int64_t series = 0;
        if (!add_point(add, &series, case_key, metric, setting, code)) return false;
        if (pair && text_equal(metric->name, paired) && !add_comparison(add, series, pair)) return false;
    }
    return true;
}

/* Where runs disagree about the parameters, the least text stands, whichever came first. */
static bool add_params(struct addition *add, int64_t case_key, const json_t *params) {
    return !params ||
           insert(add, NULL, "UPDATE cases SET params = ?1 WHERE key = ?2 AND (params IS NULL OR params > ?1)",
                  VALUES(sql_text(canonical_json(add->arena, params)), sql_integer(case_key)));
}

/* An emulated case stays in the run file alone. */
static bool add_case(struct addition *add, const struct case_result *result) {
    if (result->emulated) return true;
    int64_t key = 0, facts = 0;
    struct digest file = hash_strings(STRINGS(add->arena, add->run.project, add->run.machine, result->id));
    const char *suite = arena_strndup(add->arena, result->id, strcspn(result->id, "/"));
    json_t *described = json_own(add->arena, json_pack("{sO*sO*sO*}", "artifact", result->artifact, "toolchain",
                                                       result->toolchain, "placement", result->placement));
    return find_or_insert(add, &key, "SELECT key FROM cases WHERE timeline = ? AND id = ? AND file = ?",
                          "INSERT INTO cases (timeline, id, file) VALUES (?, ?, ?)",
                          VALUES(sql_integer(add->timeline_key), sql_text(result->id), sql_text(file.hex))) &&
           add_params(add, key, result->params) &&
           (!json_object_size(described) || add_facts(add, &facts, described)) &&
           insert(add, NULL, "INSERT OR IGNORE INTO run_suites (run, suite) VALUES (?, ?)",
                  VALUES(sql_integer(add->run_key), sql_text(suite))) &&
           insert(add, NULL,
                  "INSERT INTO outcomes (case_key, run, status, checked, message, facts) VALUES (?, ?, ?, ?, ?, ?)",
                  VALUES(sql_integer(key), sql_integer(add->run_key), sql_text(case_status_name(result->status)),
                         sql_integer(result->checked), sql_text(result->message), sql_integer(facts))) &&
           (result->status != CASE_OK || add_points(add, key, result));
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

static bool is_partial(const struct run *run) {
    for (size_t i = 0; i < run->case_count; i++)
        if (run->cases[i].emulated) return true;
    return run->partial || run->interrupted || !run->case_count;
}

static bool add_run_row(struct addition *add) {
    const struct run *run = &add->run;
    const struct run_commit *commit = &run->commit;
    int64_t environment = 0;
    return add_facts(add, &environment, setting_json(add->arena, run->environment, NULL)) &&
           insert(add, &add->run_key,
                  "INSERT INTO runs (id, timeline, started, commit_id, dirty, branch, subject, author, committed,"
                  " depth, trunk, merge_base, repository, partial, native, environment)"
                  " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  VALUES(sql_text(run->id), sql_integer(add->timeline_key), time_value(run->started),
                         sql_text(commit->id), sql_integer(commit->dirty), sql_text(commit->branch),
                         sql_text(commit->subject), sql_text(commit->author), time_value(commit->time),
                         sql_integer(commit->depth), sql_text(commit->trunk), sql_text(commit->merge_base),
                         sql_text(commit->repository), sql_integer(is_partial(run)), sql_integer(run->version != NULL),
                         sql_integer(environment)));
}

static bool add_parent(struct addition *add, const char *commit, size_t position, const char *parent) {
    return insert(
        add, NULL, "INSERT OR IGNORE INTO parents (project, commit_id, position, parent) VALUES (?, ?, ?, ?)",
        VALUES(sql_text(add->run.project), sql_text(commit), sql_integer((int64_t)position), sql_text(parent)));
}

static bool add_ancestry(struct addition *add) {
    const struct run_commit *commit = &add->run.commit;
    bool ok = true;
    for (size_t i = 0; ok && i < commit->parents.count; i++)
        ok = add_parent(add, commit->id, i, commit->parents.items[i]);
    for (size_t i = 0; ok && i < commit->ancestors.count; i++)
        ok = add_parent(add, i ? commit->ancestors.items[i - 1] : commit->id, 0, commit->ancestors.items[i]);
    return ok;
}

static bool add_rows(struct addition *add) {
    const struct run *run = &add->run;
    bool ok = add_timeline(add) && add_run_row(add) && add_ancestry(add) &&
              insert(add, NULL, "INSERT INTO run_files (run, text) VALUES (?, ?)",
                     VALUES(sql_integer(add->run_key), sql_text(add->text))) &&
              insert(add, NULL,
                     "INSERT INTO projects (name, edits, analysed) VALUES (?, 1, 0)"
                     " ON CONFLICT DO UPDATE SET edits = edits + 1",
                     VALUES(sql_text(run->project))) &&
              records_apply_to_run(add->store, run->id, add->err);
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
