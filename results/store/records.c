#include "results/store/records.h"

#include "base/clock.h"
#include "base/hash.h"
#include "results/runfile/read.h"
#include "results/store/parts.h"

bool records_apply_to_run(struct store *store, const char *run, struct error *err) {
    return sql_run(store, NULL,
                   "UPDATE runs SET withdrawn = ifnull((SELECT NOT undo FROM records WHERE run = ?1"
                   " ORDER BY time DESC, id DESC LIMIT 1), 0) WHERE id = ?1",
                   VALUES(sql_text(run)), err);
}

static bool add_unless_known(struct store *store, struct arena *arena, enum store_outcome *outcome,
                             const struct record *record, struct error *err) {
    const char *known = NULL, *text = canonical_json(arena, record->json);
    double time = 0;
    if (!store_record_text(store, arena, &known, record->id, err)) return false;
    *outcome = !known ? STORE_ADDED : text_equal(known, text) ? STORE_REPEAT : STORE_CONFLICT;
    if (known) return true;
    run_parse_time(&time, record->time);
    return sql_run(store, NULL,
                   "INSERT INTO records (id, type, time, project, run, undo, text) VALUES (?, ?, ?, ?, ?, ?, ?)",
                   VALUES(sql_text(record->id), sql_text(record_type_name(record->type)), sql_real(time),
                          sql_text(record->project), sql_text(record->run), sql_integer(record->undo), sql_text(text)),
                   err) &&
           (!record->run || records_apply_to_run(store, record->run, err)) &&
           (record->type == RECORD_TRIAGE ||
            sql_run(store, NULL, "UPDATE projects SET edits = edits + 1 WHERE ifnull(name = ?, 1)",
                    VALUES(sql_text(record->run ? NULL : record->project)), err));
}

bool store_add_record(struct store *store, enum store_outcome *outcome, const char *text, size_t length,
                      struct error *err) {
    SCRATCH_ARENA(arena);
    struct record record;
    return record_parse(&arena, &record, text, length, err) && store_begin_writing(store, err) &&
           store_end(store, add_unless_known(store, &arena, outcome, &record, err), err);
}

bool store_make_record(struct store *store, struct arena *arena, struct record *record, struct error *err) {
    struct timespec now;
    enum store_outcome outcome;
    clock_gettime(CLOCK_REALTIME, &now);
    const char *second = clock_format_utc(arena, now.tv_sec);
    const char *stamp = strings_join(arena, strings_split(arena, second, "-:"), "");
    record->id = arena_printf(arena, "%s-%s", stamp, hash_random_hex(arena, 6));
    /* A script may make two records in one second, and the later must win. */
    record->time = arena_printf(arena, "%.*s.%06ldZ", (int)strlen(second) - 1, second, now.tv_nsec / 1000);
    const char *text = record_format(arena, record);
    return store_add_record(store, &outcome, text, strlen(text), err);
}

bool store_records(struct store *store, struct arena *arena, struct record **records, size_t *count,
                   enum record_type type, const char *project, struct error *err) {
    struct strings texts;
    bool ok =
        sql_list(store, arena, &texts, "SELECT text FROM records WHERE type = ? AND project = ? ORDER BY time, id",
                 VALUES(sql_text(record_type_name(type)), sql_text(project)), err);
    *records = arena_alloc(arena, texts.count, sizeof **records);
    *count = texts.count;
    for (size_t i = 0; ok && i < texts.count; i++)
        ok = record_parse(arena, &(*records)[i], texts.items[i], strlen(texts.items[i]), err);
    return ok;
}

bool store_record_ids(struct store *store, struct arena *arena, struct strings *ids, struct error *err) {
    return sql_list(store, arena, ids, "SELECT id FROM records ORDER BY time, id", NULL, err);
}

bool store_record_text(struct store *store, struct arena *arena, const char **text, const char *id, struct error *err) {
    return sql_find(store, arena, text, "SELECT text FROM records WHERE id = ?", VALUES(sql_text(id)), err);
}
