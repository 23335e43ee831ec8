#include "results/store/records.h"

#include "base/clock.h"
#include "base/hash.h"
#include "results/runfile/read.h"
#include "results/store/addition.h"
#include "results/store/tag.h"

#include <strings.h>

static const char *const TYPES[RECORD_TYPE_COUNT] = {"triage", "rename", "withdraw"};
static const char *const STATES[TRIAGE_STATE_COUNT] = {"open", "acknowledged", "expected", "false-alarm"};

const char *triage_state_name(enum triage_state state) {
    return STATES[state];
}

static bool read_choice(const struct fields *in, const char *key, const char *const *names, size_t count,
                        size_t *index) {
    const char *name = "";
    if (!field_text(in, key, REQUIRED, &name)) return false;
    for (*index = 0; *index < count; ++*index)
        if (text_equal(name, names[*index])) return true;
    const char *choices = strings_join(in->arena, (struct strings){(const char **)names, count}, ", ");
    return field_reject(in, key, "must be one of %s, not \"%.40s\"", choices, name);
}

/* Pages make a link of it, so it must not be able to run a script. */
static bool read_link(const struct fields *in, const char **link) {
    if (!field_name(in, "link", OPTIONAL, link)) return false;
    return !*link || strncasecmp(*link, "https://", strlen("https://")) == 0 ||
           strncasecmp(*link, "http://", strlen("http://")) == 0 ||
           field_reject(in, "link", "must start with https:// or http://");
}

static bool read_state(const struct fields *in, struct record *record) {
    size_t state = 0;
    bool ok = read_choice(in, "state", STATES, ARRAY_LEN(STATES), &state);
    record->state = (enum triage_state)state;
    return ok && field_name(in, "machine", OPTIONAL, &record->machine) &&
           field_name(in, "case", OPTIONAL, &record->case_id);
}

static bool read_rename(const struct fields *in, struct record *record) {
    return field_name(in, "machine", OPTIONAL, &record->machine) &&
           field_name(in, "case", record->machine ? OPTIONAL : REQUIRED, &record->case_id) &&
           (!record->machine || !record->case_id ||
            field_reject(in, "case", "cannot be renamed together with a machine")) &&
           field_name(in, "to", REQUIRED, &record->to) &&
           (record->machine || (!text_ends(record->case_id, "/") && !text_ends(record->to, "/")) ||
            field_reject(in, "case", "and its new name must not end with a slash"));
}

bool record_read_request(const struct fields *in, struct record *record) {
    size_t type = 0;
    *record = (struct record){.id = ""};
    if (!json_is_object(in->object)) return fail(in->err, ERR_INPUT, "a record must be one JSON object");
    if (!read_choice(in, "type", TYPES, ARRAY_LEN(TYPES), &type) ||
        !field_text(in, "author", OPTIONAL, &record->author) || !field_text(in, "note", OPTIONAL, &record->note) ||
        !read_link(in, &record->link) || !field_name(in, "project", OPTIONAL, &record->project))
        return false;
    record->type = (enum record_type)type;
    if (record->type == RECORD_TRIAGE) return read_state(in, record);
    if (record->type == RECORD_RENAME) return read_rename(in, record);
    return field_name(in, "run", REQUIRED, &record->run) && field_flag(in, "undo", &record->undo);
}

static bool read_place(const struct fields *in, struct record *record) {
    return field_name(in, "change", REQUIRED, &record->change) &&
           field_name(in, "machine", REQUIRED, &record->machine) &&
           field_name(in, "case", REQUIRED, &record->case_id) && field_name(in, "metric", REQUIRED, &record->metric) &&
           field_name(in, "from", OPTIONAL, &record->from) && field_name(in, "commit", OPTIONAL, &record->commit) &&
           field_name(in, "seen_in", OPTIONAL, &record->seen_in) && field_flag(in, "worse", &record->worse);
}

static bool read_record(const struct fields *in, struct record *record) {
    return record_read_request(in, record) && field_text(in, "id", REQUIRED, &record->id) &&
           run_check_id(record->id, in->err) && field_text(in, "time", REQUIRED, &record->time) &&
           field_time(in, "time", &record->time) &&
           (record->type == RECORD_WITHDRAW || field_name(in, "project", REQUIRED, &record->project)) &&
           (record->type != RECORD_TRIAGE || read_place(in, record));
}

static bool parse(struct arena *arena, struct record *record, json_t **object, const char *text, size_t length,
                  struct error *err) {
    if (length > RECORD_SIZE_LIMIT)
        return fail(err, ERR_INPUT, "the record is larger than the limit of %d MiB", RECORD_SIZE_LIMIT >> 20);
    return json_parse(arena, object, text, length, "record", err) &&
           read_record(&(struct fields){arena, *object, "", err}, record);
}

bool record_parse(struct arena *arena, struct record *record, const char *text, size_t length, struct error *err) {
    json_t *object = NULL;
    return parse(arena, record, &object, text, length, err);
}

const char *record_format(struct arena *arena, const struct record *record) {
    const char *const members[][2] = {
        {"type", TYPES[record->type]}, {"id", record->id},         {"time", record->time},
        {"author", record->author},    {"note", record->note},     {"link", record->link},
        {"project", record->project},  {"change", record->change}, {"machine", record->machine},
        {"case", record->case_id},     {"metric", record->metric}, {"from", record->from},
        {"commit", record->commit},    {"to", record->to},         {"run", record->run},
        {"seen_in", record->seen_in},
    };
    json_t *object = json_own(arena, json_object());
    for (size_t i = 0; i < ARRAY_LEN(members); i++) json_set_text(object, members[i][0], members[i][1]);
    if (record->type == RECORD_TRIAGE) {
        json_set_text(object, "state", STATES[record->state]);
        json_object_set_new(object, "worse", json_boolean(record->worse));
    }
    if (record->undo) json_object_set_new(object, "undo", json_true());
    return json_format(arena, object);
}

bool records_apply_to_run(struct store *store, const char *run, struct error *err) {
    return sql_run(store, NULL,
                   "UPDATE runs SET withdrawn = ifnull((SELECT NOT undo FROM records WHERE run = ?1"
                   " ORDER BY time DESC, id DESC LIMIT 1), 0) WHERE id = ?1",
                   VALUES(sql_text(run)), err);
}

static bool add_unless_known(struct store *store, struct arena *arena, enum store_outcome *outcome,
                             const struct record *record, const char *text, struct error *err) {
    const char *known = NULL;
    double time = 0;
    if (!store_record_text(store, arena, &known, record->id, err)) return false;
    *outcome = !known ? STORE_ADDED : text_equal(known, text) ? STORE_REPEAT : STORE_CONFLICT;
    if (known) return true;
    run_parse_time(&time, record->time);
    return sql_run(store, NULL,
                   "INSERT INTO records (id, type, time, project, run, undo, text) VALUES (?, ?, ?, ?, ?, ?, ?)",
                   VALUES(sql_text(record->id), sql_text(TYPES[record->type]), sql_real(time),
                          sql_text(record->project), sql_text(record->run), sql_integer(record->undo), sql_text(text)),
                   err) &&
           (!record->run || records_apply_to_run(store, record->run, err)) &&
           (record->type == RECORD_TRIAGE ||
            sql_run(store, NULL, "UPDATE projects SET edits = edits + 1 WHERE ifnull(name = ?, 1)",
                    VALUES(sql_text(record->run ? NULL : record->project)), err));
}

bool store_add_record(struct store *store, enum store_outcome *outcome, const char *text, size_t length,
                      struct error *err) {
    struct arena arena = {0};
    struct record record;
    json_t *object = NULL;
    bool ok =
        parse(&arena, &record, &object, text, length, err) && store_begin_writing(store, err) &&
        store_end(store, add_unless_known(store, &arena, outcome, &record, canonical_json(&arena, object), err), err);
    arena_free(&arena);
    return ok;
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
                 VALUES(sql_text(TYPES[type]), sql_text(project)), err);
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
