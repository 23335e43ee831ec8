#include "results/schema.h"

#include "results/sql.h"

/* Run files and records are the truth; every other table is an index that could be made again from them.
 * A `key` is a row's number in this store. Names are as the run files have them: renames apply on reading. */
static const char RUNS[] =
    /* `edits` counts what was added; the analysis is up to date when `analysed` has caught up with it. */
    "CREATE TABLE projects (name TEXT PRIMARY KEY, edits INTEGER NOT NULL, analysed INTEGER NOT NULL) WITHOUT ROWID;"
    /* One project on one machine. */
    "CREATE TABLE timelines ("
    "  key INTEGER PRIMARY KEY, project TEXT NOT NULL, machine TEXT NOT NULL, file TEXT NOT NULL UNIQUE,"
    "  UNIQUE (project, machine));"
    /* JSON that many rows share: a run's environment, or a case's artifact, toolchain and placement. */
    "CREATE TABLE facts (key INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, json TEXT NOT NULL);"
    /* Each run keeps its own account of its commit, so that none wins by arriving first.
     * Times are seconds since 1970; an unknown time or depth is 0. A `native` run was measured by bench-run. */
    "CREATE TABLE runs ("
    "  key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, timeline INTEGER NOT NULL REFERENCES timelines,"
    "  started REAL NOT NULL, commit_id TEXT, dirty INTEGER NOT NULL, branch TEXT, subject TEXT, author TEXT,"
    "  committed REAL NOT NULL, depth INTEGER NOT NULL, trunk TEXT, merge_base TEXT, repository TEXT,"
    "  partial INTEGER NOT NULL, native INTEGER NOT NULL, environment INTEGER NOT NULL REFERENCES facts,"
    "  withdrawn INTEGER NOT NULL DEFAULT 0);"
    "CREATE INDEX runs_by_commit ON runs (timeline, commit_id);"
    "CREATE TABLE run_files (run INTEGER PRIMARY KEY REFERENCES runs, text TEXT NOT NULL);"
    "CREATE TABLE run_suites (run INTEGER NOT NULL REFERENCES runs, suite TEXT NOT NULL, PRIMARY KEY (run, suite))"
    "  WITHOUT ROWID;"
    "CREATE TABLE parents ("
    "  project TEXT NOT NULL, commit_id TEXT NOT NULL, position INTEGER NOT NULL, parent TEXT NOT NULL,"
    "  PRIMARY KEY (project, commit_id, position, parent)) WITHOUT ROWID;"
    /* The commits that comparisons name, by their tag (results/tag.h). */
    "CREATE TABLE mentions (tag INTEGER PRIMARY KEY, commit_id TEXT NOT NULL);"
    "CREATE TABLE cases ("
    "  key INTEGER PRIMARY KEY, timeline INTEGER NOT NULL REFERENCES timelines, id TEXT NOT NULL, params TEXT,"
    "  file TEXT NOT NULL UNIQUE, UNIQUE (timeline, id));"
    "CREATE TABLE outcomes ("
    "  case_key INTEGER NOT NULL REFERENCES cases, run INTEGER NOT NULL REFERENCES runs, status TEXT NOT NULL,"
    "  checked INTEGER NOT NULL, message TEXT, facts INTEGER NOT NULL, PRIMARY KEY (case_key, run)) WITHOUT ROWID;"
    "CREATE TABLE series ("
    "  key INTEGER PRIMARY KEY, case_key INTEGER NOT NULL REFERENCES cases, metric TEXT NOT NULL, unit TEXT NOT NULL,"
    "  higher_is_better INTEGER NOT NULL, UNIQUE (case_key, metric, unit, higher_is_better));"
    /* Only cases that were ok have points. `low` and `high` are the extreme samples. `setting` and `code` are tags of
     * the machine's state and of the artifact, 0 if unknown. The rest is NULL unless the metric was paired: the
     * comparison as costs, with tags of its base and of its change's `from`. */
    "CREATE TABLE points ("
    "  series INTEGER NOT NULL REFERENCES series, run INTEGER NOT NULL REFERENCES runs, value REAL NOT NULL,"
    "  low REAL NOT NULL, high REAL NOT NULL, samples INTEGER NOT NULL, setting INTEGER NOT NULL,"
    "  code INTEGER NOT NULL, verdict INTEGER, ratio REAL, ratio_low REAL, ratio_high REAL, threshold REAL,"
    "  base INTEGER, since INTEGER, kind TEXT, PRIMARY KEY (series, run)) WITHOUT ROWID;"
    /* Triage, renames and withdrawals: see results/records.h. `run` is the id of the run that one withdraws. */
    "CREATE TABLE records ("
    "  id TEXT PRIMARY KEY, type TEXT NOT NULL, time REAL NOT NULL, project TEXT, run TEXT, undo INTEGER NOT NULL,"
    "  text TEXT NOT NULL);"
    "CREATE INDEX records_by_run ON records (run);";

/* What results/changes/ has worked out, under today's names. To change the method, add a migration that empties both
 * tables and sets projects.analysed to 0. */
static const char ANALYSIS[] =
    /* `runs` are the keys of the runs that were analysed, in order; `renamed` has the cases that had other names. */
    "CREATE TABLE analyses ("
    "  key INTEGER PRIMARY KEY, project TEXT NOT NULL, machine TEXT NOT NULL, runs BLOB, renamed TEXT,"
    "  UNIQUE (project, machine));"
    "CREATE TABLE findings ("
    "  key INTEGER PRIMARY KEY, analysis INTEGER NOT NULL REFERENCES analyses ON DELETE CASCADE,"
    "  case_id TEXT NOT NULL, series TEXT NOT NULL, kind INTEGER NOT NULL, run INTEGER NOT NULL,"
    "  from_run INTEGER NOT NULL, since INTEGER NOT NULL, before REAL NOT NULL, after REAL NOT NULL,"
    "  ratio REAL NOT NULL, low REAL NOT NULL, high REAL NOT NULL, worse INTEGER NOT NULL, paired INTEGER NOT NULL,"
    "  provisional INTEGER NOT NULL);"
    "CREATE INDEX findings_by_case ON findings (analysis, case_id, series);";

static const char TOKENS[] = "CREATE TABLE tokens ("
                             "  hash TEXT NOT NULL, machine TEXT NOT NULL, created INTEGER NOT NULL, PRIMARY KEY "
                             "(hash, machine)) WITHOUT ROWID;";

struct strings schema_migrations(void) {
    static const char *migrations[] = {RUNS, ANALYSIS, TOKENS, NULL};
    return (struct strings){migrations, ARRAY_LEN(migrations) - 1};
}

static bool read_version(struct store *store, size_t *version, size_t newest, struct error *err) {
    int64_t number = 0;
    if (!sql_run(store, &number, "PRAGMA user_version", NULL, err)) return false;
    *version = (size_t)number;
    if (*version <= newest) return true;
    error_set(err, ERR_INPUT, "%s was written by a newer Plumbline: its version is %zu, and this one reads up to %zu",
              store->path, *version, newest);
    return fail_hint(err, "update Plumbline, or name another folder with --data");
}

static bool apply_missing(struct store *store, struct strings migrations, struct error *err) {
    size_t version = 0;
    /* Read again under the lock: another process may have migrated meanwhile. */
    if (!read_version(store, &version, migrations.count, err)) return false;
    for (; version < migrations.count; version++)
        if (!sql_script(store, migrations.items[version], err))
            return fail_context(err, "migrating the store to version %zu", version + 1);
    return sql_script(store, arena_printf(&store->arena, "PRAGMA user_version = %zu", version), err);
}

bool schema_migrate(struct store *store, struct strings migrations, struct error *err) {
    size_t version = 0;
    if (!read_version(store, &version, migrations.count, err)) return false;
    if (version == migrations.count) return true;
    return sql_begin_writing(store, err) && sql_finish(store, apply_missing(store, migrations, err), err);
}
