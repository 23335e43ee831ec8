#include "results/site/data.h"

#include "base/json.h"
#include "results/commits.h"
#include "results/sql.h"

static const char INDEX_PATH[] = "data/index.js";

struct source {
    struct store *store;
    struct arena *arena;
    struct error *err;
};

static json_t *cell_json(const struct query *query, int column) {
    switch (sqlite3_column_type(query->statement, column)) {
    case SQLITE_INTEGER: return json_integer(query_integer(query, column));
    case SQLITE_FLOAT: return json_real(query_real(query, column));
    case SQLITE_TEXT: return json_string(query_text(query, column));
    default: return json_null();
    }
}

static json_t *row_object(const struct query *query) {
    json_t *row = json_object();
    for (int i = 0; i < sqlite3_column_count(query->statement); i++)
        json_object_set_new(row, sqlite3_column_name(query->statement, i), cell_json(query, i));
    return row;
}

/* For rows that come by the thousand, where names would be most of the file. */
static json_t *row_array(const struct query *query) {
    json_t *row = json_array();
    for (int i = 0; i < sqlite3_column_count(query->statement); i++) json_array_append_new(row, cell_json(query, i));
    return row;
}

static json_t *row_value(const struct query *query) {
    return cell_json(query, 0);
}

/* Sets the member `name` to the array of the query's rows. */
static bool set_rows(const struct source *from, json_t *object, const char *name,
                     json_t *(*shape)(const struct query *), const char *sql, const struct sql_value *values) {
    json_t *rows = json_array();
    struct query query = query_start(from->store, sql, values);
    while (query_next(&query)) json_array_append_new(rows, shape(&query));
    json_object_set_new(object, name, rows);
    return query_end(&query, from->err);
}

/* Removes the member "key", which the query needed and the view does not. */
static struct sql_value take_key(json_t *row) {
    struct sql_value key = sql_integer(json_integer_value(json_object_get(row, "key")));
    json_object_del(row, "key");
    return key;
}

static bool fill_index(const struct source *from, json_t *data) {
    return set_rows(from, data, "timelines", row_object,
                    "SELECT project, machine, '" SITE_TIMELINES "/' || file || '.js' AS path,"
                    " (SELECT max(started) FROM runs WHERE timeline = timelines.key) AS latest"
                    " FROM timelines ORDER BY project, machine",
                    NULL);
}

static json_t *commit_json(const struct commit *commit) {
    return json_pack("{s:s, s:o, s:s, s:s, s:f}", "id", commit->id, "parents", json_strings(commit->parents), "subject",
                     commit->subject, "author", commit->author, "time", commit->time);
}

/* The order comes from all the project's machines, since one machine's commits alone may have gaps. */
static bool set_commits(const struct source *from, json_t *data, int64_t timeline) {
    struct strings project;
    struct commit *commits = NULL;
    size_t count = 0;
    bool ok = sql_list(from->store, from->arena, &project, "SELECT project FROM timelines WHERE key = ?",
                       VALUES(sql_integer(timeline)), from->err) &&
              store_commits(from->store, from->arena, &commits, &count, project.items[0], from->err);
    json_t *array = json_array();
    for (size_t i = 0; ok && i < count; i++) {
        int64_t runs = 0;
        ok = sql_run(from->store, &runs, "SELECT count(*) FROM runs WHERE timeline = ? AND commit_id = ?",
                     VALUES(sql_integer(timeline), sql_text(commits[i].id)), from->err);
        if (runs) json_array_append_new(array, commit_json(&commits[i]));
    }
    json_object_set_new(data, "commits", array);
    return ok;
}

static bool fill_timeline(const struct source *from, json_t *data, int64_t key) {
    bool ok = set_commits(from, data, key) &&
              set_rows(from, data, "runs", row_object,
                       "SELECT key, id, commit_id AS \"commit\", dirty, branch, started FROM runs"
                       " WHERE timeline = ? ORDER BY started, id",
                       VALUES(sql_integer(key))) &&
              set_rows(from, data, "cases", row_object,
                       "SELECT key, id, '" SITE_CASES "/' || file || '.js' AS path FROM cases"
                       " WHERE timeline = ? ORDER BY id",
                       VALUES(sql_integer(key)));
    const json_t *cases = json_object_get(data, "cases");
    for (size_t i = 0; ok && i < json_array_size(cases); i++) {
        json_t *row = json_array_get(cases, i);
        ok = set_rows(from, row, "metrics", row_value,
                      "SELECT DISTINCT metric FROM series WHERE case_key = ? ORDER BY metric", VALUES(take_key(row)));
    }
    return ok;
}

/* A series whose unit or direction has changed comes in parts, so that no chart mixes them. */
static bool fill_case(const struct source *from, json_t *data, int64_t key) {
    bool ok =
        set_rows(from, data, "outcomes", row_array,
                 "SELECT run, status, checked, message FROM outcomes WHERE case_key = ?", VALUES(sql_integer(key))) &&
        set_rows(from, data, "series", row_object,
                 "SELECT key, metric, unit, iif(higher_is_better, 'higher', 'lower') AS better"
                 " FROM series WHERE case_key = ? ORDER BY metric, unit, better",
                 VALUES(sql_integer(key)));
    const json_t *series = json_object_get(data, "series");
    for (size_t i = 0; ok && i < json_array_size(series); i++) {
        json_t *row = json_array_get(series, i);
        ok = set_rows(from, row, "points", row_array,
                      "SELECT run, value, low, high, samples FROM points"
                      " WHERE series = ?",
                      VALUES(take_key(row)));
    }
    return ok;
}

/* A kind of file of which there is one for each row of a table. */
static const struct {
    const char *prefix;
    const char *list, *find;
    bool (*fill)(const struct source *from, json_t *data, int64_t key);
} kinds[] = {
    {SITE_CASES "/", "SELECT file FROM cases", "SELECT key FROM cases WHERE file = ?", fill_case},
    {SITE_TIMELINES "/", "SELECT file FROM timelines", "SELECT key FROM timelines WHERE file = ?", fill_timeline},
};

bool site_data_paths(struct store *store, struct arena *arena, struct strings *paths, struct error *err) {
    *paths = (struct strings){0};
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++) {
        struct strings files;
        if (!sql_list(store, arena, &files, kinds[i].list, NULL, err)) return false;
        for (size_t j = 0; j < files.count; j++)
            strings_push(arena, paths, arena_printf(arena, "%s%s.js", kinds[i].prefix, files.items[j]));
    }
    strings_push(arena, paths, INDEX_PATH);
    return true;
}

/* Leaves `data` empty if there is no such file. */
static bool fill(const struct source *from, json_t *data, const char *path) {
    if (text_equal(path, INDEX_PATH)) return fill_index(from, data);
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++) {
        if (!text_starts(path, kinds[i].prefix) || !text_ends(path, ".js")) continue;
        int64_t key = 0;
        const char *name = path + strlen(kinds[i].prefix);
        const char *file = arena_strndup(from->arena, name, strlen(name) - strlen(".js"));
        return sql_run(from->store, &key, kinds[i].find, VALUES(sql_text(file)), from->err) &&
               (!key || kinds[i].fill(from, data, key));
    }
    return true;
}

bool site_data_file(struct store *store, struct arena *arena, const char **text, const char *path, struct error *err) {
    json_t *data = json_own(arena, json_object());
    *text = NULL;
    if (!fill(&(struct source){store, arena, err}, data, path)) return false;
    if (json_object_size(data))
        *text = arena_printf(arena, "plumblineData(%s);\n", text_trim(json_format(arena, data)));
    return true;
}
