#include "base/json.h"

#include <stdlib.h>

static void release(void *value) {
    json_decref(value);
}

json_t *json_own(struct arena *arena, json_t *value) {
    return arena_own(arena, value, release);
}

bool json_parse(struct arena *arena, json_t **value, const char *data, size_t length, const char *origin,
                struct error *err) {
    size_t mark = length >= 3 && memcmp(data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t problem;
    *value = json_loadb(data + mark, length - mark, JSON_REJECT_DUPLICATES, &problem);
    if (!*value)
        return fail(err, ERR_INPUT, "%s:%d:%d: %s", origin, problem.line, problem.column,
                    text_clean(arena, problem.text));
    json_own(arena, *value);
    return true;
}

char *json_format(struct arena *arena, const json_t *value) {
    /* Fifteen digits print 0.1 as 0.1, and are more than any clock gives. */
    char *text = checked(json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)));
    char *line = arena_printf(arena, "%s\n", text);
    free(text);
    return line;
}

json_t *json_text(const char *text) {
    struct arena arena = {0};
    json_t *value = checked(json_string(text_clean(&arena, text)));
    arena_free(&arena);
    return value;
}

json_t *json_strings(struct strings list) {
    json_t *array = json_array();
    for (size_t i = 0; i < list.count; i++) json_array_append_new(array, json_text(list.items[i]));
    return array;
}

void json_set_text(json_t *object, const char *key, const char *text) {
    if (text) json_object_set_new(object, key, json_text(text));
}

const char *json_get_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}
