#include "results/runfile/fields.h"

#include "results/runfile/read.h"

#include <math.h>
#include <stdarg.h>

bool field_reject(const struct fields *in, const char *key, const char *format, ...) {
    char problem[512];
    va_list args;
    va_start(args, format);
    vsnprintf(problem, sizeof problem, format, args);
    va_end(args);
    const char *cause = arena_printf(in->arena, "%s%s %s", in->path, key, problem);
    return fail(in->err, ERR_INPUT, "%s", text_clean(in->arena, cause));
}

struct fields fields_within(const struct fields *in, const char *key, const json_t *object) {
    return (struct fields){in->arena, object, arena_printf(in->arena, "%s%s.", in->path, key), in->err};
}

static const char *type_name(json_type type) {
    static const char *const names[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "an array", [JSON_STRING] = "a string", [JSON_INTEGER] = "a number",
        [JSON_REAL] = "a number",    [JSON_TRUE] = "a boolean", [JSON_FALSE] = "a boolean", [JSON_NULL] = "null",
    };
    return names[type];
}

static bool has_type(const json_t *value, json_type type) {
    return text_equal(type_name(json_typeof(value)), type_name(type));
}

static bool too_large(const json_t *value) {
    return fabs(json_number_value(value)) > FIELD_LARGEST_NUMBER;
}

static bool reject_value(const struct fields *in, const char *key, const json_t *value, json_type type) {
    if (has_type(value, type)) return field_reject(in, key, "is beyond the limit of %g", FIELD_LARGEST_NUMBER);
    return field_reject(in, key, "must be %s, not %s", type_name(type), type_name(json_typeof(value)));
}

bool field_value(const struct fields *in, const char *key, enum presence presence, json_type type, json_t **value) {
    json_t *member = json_object_get(in->object, key);
    *value = NULL;
    if (!member || json_is_null(member)) return presence == OPTIONAL || field_reject(in, key, "is missing");
    if (!has_type(member, type) || too_large(member)) return reject_value(in, key, member, type);
    *value = member;
    return true;
}

bool field_text(const struct fields *in, const char *key, enum presence presence, const char **text) {
    json_t *value = NULL;
    if (!field_value(in, key, presence, JSON_STRING, &value)) return false;
    if (value) *text = json_string_value(value);
    return true;
}

bool field_number(const struct fields *in, const char *key, enum presence presence, double *number) {
    json_t *value = NULL;
    if (!field_value(in, key, presence, JSON_REAL, &value)) return false;
    if (value) *number = json_number_value(value);
    return true;
}

bool field_name(const struct fields *in, const char *key, enum presence presence, const char **name) {
    if (!field_text(in, key, presence, name)) return false;
    return !*name || run_check_name(*name, arena_printf(in->arena, "%s%s", in->path, key), in->err);
}

bool field_time(const struct fields *in, const char *key, const char **time) {
    double seconds = 0;
    if (!field_text(in, key, OPTIONAL, time)) return false;
    return !*time || run_parse_time(&seconds, *time) ||
           field_reject(in, key, "must be a time such as 2026-01-31T12:00:00Z, not \"%.40s\"", *time);
}

bool field_count(const struct fields *in, const char *key, size_t *count) {
    double number = (double)*count;
    if (!field_number(in, key, OPTIONAL, &number)) return false;
    if (number < 0 || number > 1e15 || number != floor(number))
        return field_reject(in, key, "must be a count, not %g", number);
    *count = (size_t)number;
    return true;
}

bool field_flag(const struct fields *in, const char *key, bool *flag) {
    json_t *value = NULL;
    if (!field_value(in, key, OPTIONAL, JSON_TRUE, &value)) return false;
    if (value) *flag = json_is_true(value);
    return true;
}

static bool field_array(const struct fields *in, const char *key, json_type type, json_t **array) {
    if (!field_value(in, key, OPTIONAL, JSON_ARRAY, array)) return false;
    for (size_t i = 0; i < json_array_size(*array); i++) {
        const json_t *item = json_array_get(*array, i);
        if (!has_type(item, type) || too_large(item))
            return reject_value(in, arena_printf(in->arena, "%s[%zu]", key, i), item, type);
    }
    return true;
}

bool field_strings(const struct fields *in, const char *key, struct strings *list) {
    json_t *array = NULL;
    if (!field_array(in, key, JSON_STRING, &array)) return false;
    strings_extend(in->arena, list, json_read_strings(in->arena, array));
    return true;
}

bool field_numbers(const struct fields *in, const char *key, double **numbers, size_t *count) {
    json_t *array = NULL;
    if (!field_array(in, key, JSON_REAL, &array)) return false;
    *count = json_array_size(array);
    *numbers = arena_alloc(in->arena, *count, sizeof **numbers);
    for (size_t i = 0; i < *count; i++) (*numbers)[i] = json_number_value(json_array_get(array, i));
    return true;
}
