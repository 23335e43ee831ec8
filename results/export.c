#include "results/export.h"

#include "base/json.h"
#include "results/sql.h"

/* Edits the text, as printing the parsed value would respell its numbers. In JSON a line break is only ever layout. */
static const char *export_line(struct arena *arena, const char *text, bool has_type) {
    const char *members = strings_join(arena, strings_split(arena, strchr(text, '{') + 1, "\r\n"), "");
    return arena_printf(arena, "{%s%s\n", has_type ? "" : "\"type\":\"run\",", members);
}

static bool write_run(struct store *store, const char *id, FILE *stream, struct error *err) {
    struct arena arena = {0};
    const char *text = NULL;
    json_t *run = NULL;
    bool ok = store_run_text(store, &arena, &text, id, err) && json_parse(&arena, &run, text, strlen(text), id, err);
    if (ok && fputs(export_line(&arena, text, json_object_get(run, "type")), stream) < 0)
        ok = fail_errno(err, "cannot write the export");
    arena_free(&arena);
    return ok;
}

static bool write_runs(struct store *store, FILE *stream, struct error *err) {
    struct arena arena = {0};
    struct strings ids;
    bool ok = sql_list(store, &arena, &ids, "SELECT id FROM runs ORDER BY started, id", NULL, err);
    for (size_t i = 0; ok && i < ids.count; i++) ok = write_run(store, ids.items[i], stream, err);
    arena_free(&arena);
    return ok;
}

bool store_export(struct store *store, FILE *stream, struct error *err) {
    return sql_begin_reading(store, err) && sql_finish(store, write_runs(store, stream, err), err);
}
