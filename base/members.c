#include "base/members.h"

json_t *members_json(const struct json_member *members, const void *value) {
    json_t *object = json_object();
    for (const struct json_member *member = members; member->key; member++) {
        const void *at = (const char *)value + member->offset;
        json_t *json = NULL;
        switch (member->type) {
        case MEMBER_TEXT: json_set_text(object, member->key, *(const char *const *)at); continue;
        case MEMBER_STRINGS: json = json_strings(*(const struct strings *)at); break;
        case MEMBER_NUMBER: json = json_real(*(const double *)at); break;
        case MEMBER_INTEGER: json = json_integer(*(const int *)at); break;
        case MEMBER_FLAG: json = json_boolean(*(const bool *)at); break;
        }
        json_object_set_new(object, member->key, json);
    }
    return object;
}

void members_read(struct arena *arena, const struct json_member *members, void *value, const json_t *object) {
    for (const struct json_member *member = members; member->key; member++) {
        void *at = (char *)value + member->offset;
        const json_t *json = json_object_get(object, member->key);
        switch (member->type) {
        case MEMBER_TEXT: *(const char **)at = json_string_value(json); break;
        case MEMBER_STRINGS: *(struct strings *)at = json_read_strings(arena, json); break;
        case MEMBER_NUMBER: *(double *)at = json_number_value(json); break;
        case MEMBER_INTEGER: *(int *)at = (int)json_integer_value(json); break;
        case MEMBER_FLAG: *(bool *)at = json_is_true(json); break;
        }
    }
}
