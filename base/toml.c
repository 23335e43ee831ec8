#include "base/toml.h"

#include "base/file.h"
#include "base/suggest.h"

#include <stdarg.h>
#include <stdlib.h>
#include <strings.h>

enum { LARGEST_FILE = 8 << 20, MOST_KEY_PARTS = 128 };

/* toml++ limits the nesting of values, but a very long dotted key overflows its stack. */
static bool check_key_lengths(const char *data, size_t length, const char *origin, struct error *err) {
    unsigned line = 1, dots = 0;
    char closer = 0; /* of the string or comment that we are in */
    for (size_t i = 0; i < length; i++) {
        char c = data[i];
        if (c == '\n') {
            line++, dots = 0, closer = 0;
        } else if (closer) {
            if (c == '\\' && closer == '"' && i + 1 < length && data[i + 1] != '\n') i++;
            if (c == closer) closer = 0;
        } else if (c == '"' || c == '\'' || c == '#') {
            closer = (char)(c == '#' ? '\n' : c);
        } else if (c == ',' || c == '=') {
            dots = 0;
        } else if (c == '.' && ++dots >= MOST_KEY_PARTS) {
            return fail(err, ERR_INPUT, "%s:%u: a key has more than %d parts", origin, line, MOST_KEY_PARTS);
        }
    }
    return true;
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

bool toml_load(struct arena *arena, const struct toml_node **root, const char *path, struct error *err) {
    char *data = NULL;
    size_t length = 0;
    return file_read(arena, &data, &length, path, LARGEST_FILE, err) &&
           toml_parse(arena, root, data, length, path, err);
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
