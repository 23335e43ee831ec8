/* Records to and from JSON. */
#include "results/store/records.h"

#include "results/runfile/read.h"

#include <strings.h>

static const char *const TYPES[RECORD_TYPE_COUNT] = {"triage", "rename", "withdraw"};
static const char *const STATES[TRIAGE_STATE_COUNT] = {"open", "acknowledged", "expected", "false-alarm"};

const char *record_type_name(enum record_type type) {
    return TYPES[type];
}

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

bool record_parse(struct arena *arena, struct record *record, const char *text, size_t length, struct error *err) {
    if (length > RECORD_SIZE_LIMIT)
        return fail(err, ERR_INPUT, "the record is larger than the limit of %d MiB", RECORD_SIZE_LIMIT >> 20);
    json_t *object = NULL;
    bool ok = json_parse(arena, &object, text, length, "record", err) &&
              read_record(&(struct fields){arena, object, "", err}, record);
    record->json = object;
    return ok;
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
