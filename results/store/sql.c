#include "results/store/parts.h"

#include <math.h>

struct prepared {
    const char *sql;
    sqlite3_stmt *statement;
};

static void finalize(void *statement) {
    sqlite3_finalize(statement);
}

static int prepare(struct store *store, sqlite3_stmt **statement, const char *sql) {
    for (size_t i = 0; i < store->prepared_count; i++) {
        if (store->prepared[i].sql != sql) continue;
        *statement = store->prepared[i].statement;
        return SQLITE_OK;
    }
    int status = sqlite3_prepare_v2(store->db, sql, -1, statement, NULL);
    if (status != SQLITE_OK) return status;
    arena_own(&store->arena, *statement, finalize);
    *ARENA_PUSH(&store->arena, store->prepared, store->prepared_count) = (struct prepared){sql, *statement};
    return SQLITE_OK;
}

static int bind_value(sqlite3_stmt *statement, int position, const struct sql_value *value) {
    if (value->type == SQLITE_INTEGER) return sqlite3_bind_int64(statement, position, value->integer);
    if (value->type == SQLITE_FLOAT) return sqlite3_bind_double(statement, position, value->real);
    if (value->type == SQLITE_BLOB)
        return sqlite3_bind_blob64(statement, position, value->text, (sqlite3_uint64)value->integer, SQLITE_STATIC);
    return sqlite3_bind_text(statement, position, value->text, -1, SQLITE_STATIC);
}

struct query query_start(struct store *store, const char *sql, const struct sql_value *values) {
    struct query query = {.store = store};
    query.status = prepare(store, &query.statement, sql);
    for (int i = 0; values && values[i].type && query.status == SQLITE_OK; i++)
        query.status = bind_value(query.statement, i + 1, &values[i]);
    return query;
}

bool query_next(struct query *query) {
    if (query->status == SQLITE_OK || query->status == SQLITE_ROW) query->status = sqlite3_step(query->statement);
    return query->status == SQLITE_ROW;
}

bool query_end(struct query *query, struct error *err) {
    bool ok = query->status == SQLITE_DONE || query->status == SQLITE_ROW || sql_fail(query->store, err);
    sqlite3_reset(query->statement);
    return ok && read_only_check(query->store, err);
}

const char *query_text(const struct query *query, int column) {
    const char *text = (const char *)sqlite3_column_text(query->statement, column);
    return !text && sqlite3_errcode(query->store->db) == SQLITE_NOMEM ? checked(NULL) : text;
}

char *query_copy(struct arena *arena, const struct query *query, int column) {
    const char *text = query_text(query, column);
    return text ? arena_strdup(arena, text) : NULL;
}

int64_t query_integer(const struct query *query, int column) {
    return sqlite3_column_int64(query->statement, column);
}

double query_real(const struct query *query, int column) {
    return sqlite3_column_type(query->statement, column) == SQLITE_NULL
               ? NAN
               : sqlite3_column_double(query->statement, column);
}

const void *query_blob(const struct query *query, int column, size_t *length) {
    const void *bytes = sqlite3_column_blob(query->statement, column);
    *length = (size_t)sqlite3_column_bytes(query->statement, column);
    return bytes;
}

bool sql_run(struct store *store, int64_t *result, const char *sql, const struct sql_value *values, struct error *err) {
    int64_t last = 0;
    struct query query = query_start(store, sql, values);
    while (query_next(&query)) last = query_integer(&query, 0);
    if (result) *result = last;
    return query_end(&query, err);
}

bool sql_list(struct store *store, struct arena *arena, struct strings *list, const char *sql,
              const struct sql_value *values, struct error *err) {
    *list = (struct strings){0};
    struct query query = query_start(store, sql, values);
    while (query_next(&query)) strings_push(arena, list, arena_strdup(arena, query_text(&query, 0)));
    return query_end(&query, err);
}

bool sql_find(struct store *store, struct arena *arena, const char **text, const char *sql,
              const struct sql_value *values, struct error *err) {
    struct query query = query_start(store, sql, values);
    *text = query_next(&query) ? query_copy(arena, &query, 0) : NULL;
    return query_end(&query, err);
}

bool sql_script(struct store *store, const char *sql, struct error *err) {
    return sqlite3_exec(store->db, sql, NULL, NULL, NULL) == SQLITE_OK || sql_fail(store, err);
}

bool sql_fail(struct store *store, struct error *err) {
    store->last_failure = sqlite3_errcode(store->db);
    return fail(err, ERR_SYSTEM, "cannot use the store %s: %s", store->path, sqlite3_errmsg(store->db));
}

bool store_begin_reading(struct store *store, struct error *err) {
    return store->in_batch || sql_script(store, "BEGIN", err);
}

bool store_begin_writing(struct store *store, struct error *err) {
    return store->in_batch || sql_script(store, "BEGIN IMMEDIATE", err);
}

bool store_end(struct store *store, bool ok, struct error *err) {
    if (store->in_batch) return ok;
    if (ok && sql_script(store, "COMMIT", err)) return true;
    /* SQLite has rolled back by itself after some failures, and then this one's failure means nothing. */
    sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    return false;
}

bool store_begin_batch(struct store *store, struct error *err) {
    store->in_batch = store_begin_writing(store, err);
    return store->in_batch;
}

bool store_end_batch(struct store *store, bool ok, struct error *err) {
    store->in_batch = false;
    return store_end(store, ok, err);
}
