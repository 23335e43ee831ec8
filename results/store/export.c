#include "results/store/export.h"

#include "base/json.h"
#include "results/store/sql.h"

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
    bool ok = store_run_ids(store, &arena, &ids, err);
    for (size_t i = 0; ok && i < ids.count; i++) ok = write_run(store, ids.items[i], stream, err);
    arena_free(&arena);
    return ok;
}

static bool write_records(struct store *store, FILE *stream, struct error *err) {
    struct arena arena = {0};
    struct strings texts;
    bool ok = store_record_texts(store, &arena, &texts, err);
    for (size_t i = 0; ok && i < texts.count; i++)
        ok = fprintf(stream, "%s\n", texts.items[i]) >= 0 || fail_errno(err, "cannot write the export");
    arena_free(&arena);
    return ok;
}

bool store_export(struct store *store, FILE *stream, struct error *err) {
    return sql_begin_reading(store, err) &&
           sql_finish(store, write_runs(store, stream, err) && write_records(store, stream, err), err);
}

bool store_restore_line(struct store *store, enum store_outcome *outcome, const char *text, size_t length,
                        struct error *err) {
    struct arena arena = {0};
    json_t *object = NULL;
    /* Parsing is most of the cost, so a line that is plainly a run is not parsed twice. */
    static const char run_start[] = "{\"type\":\"run\",";
    bool is_run =
        length > RECORD_SIZE_LIMIT || (length >= strlen(run_start) && memcmp(text, run_start, strlen(run_start)) == 0);
    bool ok = is_run || json_parse(&arena, &object, text, length, "export", err);
    const char *type = json_get_text(object, "type");
    is_run = !type || text_equal(type, "run");
    arena_free(&arena);
    return ok && (is_run ? store_add_run : store_add_record)(store, outcome, text, length, err);
}
