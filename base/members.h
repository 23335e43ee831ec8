/* A struct as a JSON object, in both directions from one table of its members. For what only we write and read. */
#pragma once

#include "base/json.h"

#include <stddef.h>

enum member_type {
    MEMBER_TEXT,    /* const char *; NULL is left out */
    MEMBER_STRINGS, /* struct strings */
    MEMBER_NUMBER,  /* double */
    MEMBER_INTEGER, /* int, unsigned or an enum */
    MEMBER_FLAG,    /* bool */
};

/* A table ends with a NULL key. */
struct json_member {
    const char *key;
    enum member_type type;
    size_t offset;
};

/* A member of any other type does not compile. */
// clang-format off
#define MEMBER_TYPE(value) _Generic((value), const char *: MEMBER_TEXT, struct strings: MEMBER_STRINGS, \
    double: MEMBER_NUMBER, int: MEMBER_INTEGER, unsigned: MEMBER_INTEGER, bool: MEMBER_FLAG)
#define MEMBER_AS(key, owner, name) {key, MEMBER_TYPE((owner){0}.name), offsetof(owner, name)}
// clang-format on
#define MEMBER(owner, name) MEMBER_AS(#name, owner, name)

/* Returns a new reference. */
json_t *members_json(const struct json_member *members, const void *value);
/* Sets each member that the table names, to zero if the object lacks it. Texts point into the object. */
void members_read(struct arena *arena, const struct json_member *members, void *value, const json_t *object);
