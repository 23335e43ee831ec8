/* Typed access to the members of one JSON object, with errors that give the member's whole path.
 * An absent optional member leaves its output as it was. Strings point into the JSON value. */
#pragma once

#include "base/json.h"

/* Far beyond any measurement, yet sums, squares and chart scales of such numbers stay finite. */
#define FIELD_LARGEST_NUMBER 1e100

struct fields {
    struct arena *arena;
    const json_t *object;
    const char *path; /* "" at the top, else such as "cases[2]." */
    struct error *err;
};

enum presence { OPTIONAL, REQUIRED };

/* Fails with ERR_INPUT: the member's path, then the text. */
bool field_reject(const struct fields *in, const char *key, const char *format, ...) PRINTF_LIKE(3);
/* The fields of `object`, which is the member `key` of `in`. */
struct fields fields_within(const struct fields *in, const char *key, const json_t *object);

/* JSON_REAL stands for any number and JSON_TRUE for either truth value. *value is NULL if the member is absent. */
bool field_value(const struct fields *in, const char *key, enum presence presence, json_type type, json_t **value);
bool field_text(const struct fields *in, const char *key, enum presence presence, const char **text);
bool field_number(const struct fields *in, const char *key, enum presence presence, double *number);
/* Text that passes run_check_name(), and text that run_parse_time() reads. */
bool field_name(const struct fields *in, const char *key, enum presence presence, const char **name);
bool field_time(const struct fields *in, const char *key, const char **time);
bool field_count(const struct fields *in, const char *key, size_t *count);
bool field_flag(const struct fields *in, const char *key, bool *flag);
bool field_strings(const struct fields *in, const char *key, struct strings *list);
bool field_numbers(const struct fields *in, const char *key, double **numbers, size_t *count);
