#include "base/toml.h"

#include "base/file.h"
#include "base/suggest.h"

#include <stdarg.h>
#include <stdlib.h>
#include <strings.h>

enum { LARGEST_FILE = 8 << 20, MOST_KEY_PARTS = 128 };

/* The index of the last byte of the string or comment that starts at `at`. One of a single line ends with that. */
static size_t end_of_quoted(const char *data, size_t length, size_t at) {
    char quote = data[at];
    bool triple = quote != '#' && at + 2 < length && data[at + 1] == quote && data[at + 2] == quote;
    size_t run = 0; /* of quotes, just passed */
    for (at += triple ? 3 : 1; at < length; at++) {
        if (triple ? run >= 3 && data[at] != quote : run || data[at] == '\n') break;
        run = data[at] == quote && quote != '#' ? run + 1 : 0;
        at += data[at] == '\\' && quote == '"' && at + 1 < length;
    }
    return at - 1;
}

/* toml++ limits the nesting of values, but a very long dotted key overflows its stack. */
static bool check_key_lengths(const char *data, size_t length, const char *origin, struct error *err) {
    size_t at = 0, line = 1;
    for (unsigned dots = 0; at < length; at++) {
        if (data[at] == '"' || data[at] == '\'' || data[at] == '#')
            at = end_of_quoted(data, length, at);
        else if (data[at] == ',' || data[at] == '=' || data[at] == '\n')
            dots = 0;
        else if (data[at] == '.' && ++dots >= MOST_KEY_PARTS)
            break;
    }
    if (at == length) return true;
    while (at--) line += data[at] == '\n';
    return fail(err, ERR_INPUT, "%s:%zu: a key has more than %d parts", origin, line, MOST_KEY_PARTS);
}

static void *allocate(void *arena, size_t count, size_t size) {
    return arena_alloc(arena, count, size);
}

bool toml_parse(struct arena *arena, const struct toml_node **root, const char *data, size_t length, const char *origin,
                struct error *err) {
    if (!check_key_lengths(data, length, origin, err)) return false;
    struct toml_node *tree = arena_alloc(arena, 1, sizeof *tree);
    struct toml_builder builder = {.allocate = allocate, .context = arena, .origin = arena_strdup(arena, origin)};
    if (!toml_build_tree(&builder, tree, data, length))
        return fail(err, ERR_INPUT, "%s:%u: %s", origin, builder.problem_line, builder.problem);
    *root = tree;
    return true;
}

bool toml_load_copy(struct arena *arena, const struct toml_node **root, const char *path, const char *origin,
                    struct error *err) {
    char *data = NULL;
    size_t length = 0;
    return file_read(arena, &data, &length, path, LARGEST_FILE, err) &&
           toml_parse(arena, root, data, length, origin, err);
}

bool toml_load(struct arena *arena, const struct toml_node **root, const char *path, struct error *err) {
    return toml_load_copy(arena, root, path, path, err);
}

const struct toml_node *toml_get(const struct toml_node *table, const char *key) {
    for (size_t i = 0; table && table->type == TOML_TABLE && i < table->count; i++)
        if (text_equal(table->items[i].key, key)) return &table->items[i];
    return NULL;
}

void toml_set_error(struct error *err, const struct toml_node *node, const char *format, ...) {
    char text[sizeof err->cause];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    error_set(err, ERR_INPUT, "%s:%u: %s", node->origin, node->line ? node->line : 1, text);
}

void toml_locate_error(struct error *err, const struct toml_node *node) {
    struct error before = *err;
    toml_set_error(err, node, "%s: %s", node->key, before.cause);
    error_set_hint(err, "%s", before.hint);
}

bool toml_expect(const struct toml_node *node, enum toml_type type, struct error *err) {
    static const char *const names[] = {
        [TOML_TABLE] = "a table",   [TOML_ARRAY] = "a list",          [TOML_STRING] = "a string",
        [TOML_NUMBER] = "a number", [TOML_BOOLEAN] = "true or false", [TOML_DATE] = "a date",
    };
    return node->type == type ||
           toml_fail(err, node, "%s: expected %s, not %s", node->key, names[type], names[node->type]);
}

bool toml_require(const struct toml_node **node, const struct toml_node *table, const char *key, enum toml_type type,
                  struct error *err) {
    *node = toml_get(table, key);
    return *node ? toml_expect(*node, type, err) : toml_fail(err, table, "%s is missing", key);
}

bool toml_check_keys(const struct toml_node *table, struct strings known, struct error *err) {
    if (!toml_expect(table, TOML_TABLE, err)) return false;
    for (size_t i = 0; i < table->count; i++) {
        const struct toml_node *item = &table->items[i];
        if (strings_contain(known, item->key)) continue;
        toml_set_error(err, item, "unknown key \"%s\"", item->key);
        return suggest_hint(err, item->key, known);
    }
    return true;
}

bool toml_choose(size_t *index, const struct toml_node *node, const char *text, struct strings choices,
                 struct error *err) {
    char *copy = checked(strdup(text));
    const char *word = text_trim(copy);
    for (*index = 0; *index < choices.count && strcasecmp(word, choices.items[*index]) != 0;) ++*index;
    free(copy);
    if (*index < choices.count) return true;
    toml_set_error(err, node, "unknown %s \"%s\"", node->key, text);
    return suggest_hint(err, text, choices);
}

size_t toml_list_count(const struct toml_node *node) {
    return !node ? 0 : node->type == TOML_ARRAY ? node->count : 1;
}

const struct toml_node *toml_list_item(const struct toml_node *node, size_t index) {
    return node->type == TOML_ARRAY ? &node->items[index] : node;
}
