/* TOML as a plain tree that remembers its lines, and typed access whose errors name file and line. */
#pragma once

#include "base/text.h"
#include "base/toml_tree.h"

/* Parses into the arena. `origin` names the text in messages. Fails with ERR_INPUT. */
bool toml_parse(struct arena *arena, const struct toml_node **root, const char *data, size_t length, const char *origin,
                struct error *err);
bool toml_load(struct arena *arena, const struct toml_node **root, const char *path, struct error *err);
/* The same for a copy of the file `origin`, which messages name in its place. */
bool toml_load_copy(struct arena *arena, const struct toml_node **root, const char *path, const char *origin,
                    struct error *err);

/* A table's member, or NULL. `table` may be NULL. */
const struct toml_node *toml_get(const struct toml_node *table, const char *key);

/* ERR_INPUT, as "FILE:LINE: text". */
void toml_set_error(struct error *err, const struct toml_node *node, const char *format, ...) PRINTF_LIKE(3);
/* Puts "FILE:LINE: key: " before the cause of an error that knows no place, keeping its hint. */
void toml_locate_error(struct error *err, const struct toml_node *node);
#define toml_fail(...) (toml_set_error(__VA_ARGS__), error_false())
#define toml_fail_here(...) (toml_locate_error(__VA_ARGS__), error_false())

bool toml_expect(const struct toml_node *node, enum toml_type type, struct error *err);
/* Gives a table's member, which must be there and of that type. */
bool toml_require(const struct toml_node **node, const struct toml_node *table, const char *key, enum toml_type type,
                  struct error *err);
/* Expects a table with none but the `known` keys, and suggests the nearest for any other. */
bool toml_check_keys(const struct toml_node *table, struct strings known, struct error *err);
/* Finds a string among `choices`, whatever its letter case and the spaces around it. */
bool toml_choose(size_t *index, const struct toml_node *node, const char *text, struct strings choices,
                 struct error *err);

/* A list's items, or a lone value as a list of one. A NULL node has none. */
size_t toml_list_count(const struct toml_node *node);
const struct toml_node *toml_list_item(const struct toml_node *node, size_t index);
