/* The tree that the toml++ adapter builds. C and C++ both read this header; other code wants base/toml.h. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum toml_type { TOML_TABLE, TOML_ARRAY, TOML_STRING, TOML_NUMBER, TOML_BOOLEAN, TOML_DATE };

struct toml_node {
    enum toml_type type;
    unsigned line;
    const char *origin;
    const char *key;         /* an array's items carry the array's key */
    const char *text;        /* of a string */
    long double number;      /* holds every 64-bit integer; 0 or 1 for a boolean */
    struct toml_node *items; /* of an array, or of a table in the order of its keys */
    size_t count;
};

struct toml_builder {
    void *(*allocate)(void *context, size_t count, size_t size); /* zeroed, never NULL */
    void *context;
    const char *origin;
    const char *problem; /* set on failure, with its line */
    unsigned problem_line;
};

bool toml_build_tree(struct toml_builder *builder, struct toml_node *root, const char *data, size_t length);

#ifdef __cplusplus
}
#endif
