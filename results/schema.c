#include "results/schema.h"

#include "results/sql.h"

/* The run files are the record; the other tables of runs are an index that could be made again from them.
 * A `key` is a row's number in this store. A `file` names the row's data file in the site, alike in every store. */
static const char RUNS[] =
    /* One project on one machine. */
    "CREATE TABLE timelines ("
    "  key INTEGER PRIMARY KEY, project TEXT NOT NULL, machine TEXT NOT NULL, file TEXT NOT NULL UNIQUE,"
    "  UNIQUE (project, machine));"
    /* Each run keeps its own account of its commit, so that none wins by arriving first.
     * Times are seconds since 1970; an unknown time or depth is 0. */
    "CREATE TABLE runs ("
    "  key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, timeline INTEGER NOT NULL REFERENCES timelines,"
    "  started REAL NOT NULL, commit_id TEXT, dirty INTEGER NOT NULL, branch TEXT, subject TEXT, author TEXT,"
    "  committed REAL NOT NULL, depth INTEGER NOT NULL);"
    "CREATE INDEX runs_by_commit ON runs (timeline, commit_id);"
    "CREATE TABLE run_files (run INTEGER PRIMARY KEY REFERENCES runs, text TEXT NOT NULL);"
    "CREATE TABLE parents ("
    "  project TEXT NOT NULL, commit_id TEXT NOT NULL, position INTEGER NOT NULL, parent TEXT NOT NULL,"
    "  PRIMARY KEY (project, commit_id, position, parent)) WITHOUT ROWID;"
    "CREATE TABLE cases ("
    "  key INTEGER PRIMARY KEY, timeline INTEGER NOT NULL REFERENCES timelines, id TEXT NOT NULL,"
    "  file TEXT NOT NULL UNIQUE, UNIQUE (timeline, id));"
    "CREATE TABLE outcomes ("
    "  case_key INTEGER NOT NULL REFERENCES cases, run INTEGER NOT NULL REFERENCES runs, status TEXT NOT NULL,"
    "  checked INTEGER NOT NULL, message TEXT, PRIMARY KEY (case_key, run)) WITHOUT ROWID;"
    "CREATE TABLE series ("
    "  key INTEGER PRIMARY KEY, case_key INTEGER NOT NULL REFERENCES cases, metric TEXT NOT NULL,"
    "  UNIQUE (case_key, metric));"
    /* Only cases that were ok have points. `low` and `high` are the extreme samples. */
    "CREATE TABLE points ("
    "  series INTEGER NOT NULL REFERENCES series, run INTEGER NOT NULL REFERENCES runs, value REAL NOT NULL,"
    "  low REAL NOT NULL, high REAL NOT NULL, samples INTEGER NOT NULL, unit TEXT NOT NULL,"
    "  higher_is_better INTEGER NOT NULL, PRIMARY KEY (series, run)) WITHOUT ROWID;";

static const char TOKENS[] = "CREATE TABLE tokens ("
                             "  hash TEXT NOT NULL, machine TEXT NOT NULL, created INTEGER NOT NULL, PRIMARY KEY "
                             "(hash, machine)) WITHOUT ROWID;";

struct strings schema_migrations(void) {
    static const char *migrations[] = {RUNS, TOKENS, NULL};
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
