#include "harness/suite/examples.h"

#include "base/json.h"

#include <stdlib.h>

enum { MOST_SAMPLES = 1000 };

static const char SPACE[] = " \t\r\n";

/* A variable is two strings: the number of values, and the values. Either may have spaces around it. */
static bool read_variable(struct arena *arena, struct variable *variable, const json_t *pair, struct error *err) {
    const char *declared = json_string_value(json_array_get(pair, 0)), *at = json_string_value(json_array_get(pair, 1));
    char *end = NULL;
    if (json_array_size(pair) != 2 || !declared || !at)
        return fail(err, ERR_FAILED, "%s is not two strings, a count and the values", variable->name);
    variable->values = arena_alloc(arena, strlen(at) / 2 + 1, sizeof *variable->values);
    for (at += strspn(at, SPACE); *at; at = end + strspn(end, SPACE)) {
        variable->values[variable->count++] = strtold(at, &end);
        if (end == at || (*end && !strchr(SPACE, *end)))
            return fail(err, ERR_FAILED, "value %zu of %s is not a number", variable->count, variable->name);
    }
    bool agrees = strtoull(declared, &end, 10) == variable->count && !end[strspn(end, SPACE)];
    return agrees || fail(err, ERR_FAILED, "%s has %zu values, but its count is \"%.20s\"", variable->name,
                          variable->count, declared);
}

static bool read_variables(struct arena *arena, struct variables *variables, json_t *sample, const char *key,
                           struct error *err) {
    json_t *object = json_object_get(sample, key), *pair = NULL;
    const char *name = NULL;
    if (!json_is_object(object)) return fail(err, ERR_FAILED, "it has no object \"%s\"", key);
    json_object_foreach(object, name, pair) {
        struct variable *variable = ARENA_PUSH(arena, variables->items, variables->count);
        variable->name = text_trim(text_clean(arena, name));
        if (!read_variable(arena, variable, pair, err)) return false;
    }
    return true;
}

static bool is_repeat(const json_t *list, size_t index) {
    for (size_t i = 0; i < index; i++)
        if (json_equal(json_array_get(list, i), json_array_get(list, index))) return true;
    return false;
}

bool samples_parse(struct arena *arena, struct example **samples, size_t *count, const char *text, size_t length,
                   const char *origin, struct error *err) {
    json_t *list = NULL;
    *samples = NULL;
    *count = 0;
    if (!json_parse(arena, &list, text, length, origin, err)) return fail(err, ERR_FAILED, "%s", err->cause);
    if (!json_array_size(list) || json_array_size(list) > MOST_SAMPLES)
        return fail(err, ERR_FAILED, "%s is not an array of 1 to %d samples", origin, MOST_SAMPLES);
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (is_repeat(list, i)) continue;
        struct example *sample = ARENA_PUSH(arena, *samples, *count);
        sample->number = i + 1;
        if (!read_variables(arena, &sample->inputs, json_array_get(list, i), "input", err) ||
            !read_variables(arena, &sample->outputs, json_array_get(list, i), "output", err) ||
            (!sample->outputs.count && !fail(err, ERR_FAILED, "its output is empty")))
            return fail_context(err, "%s, sample %zu", origin, i + 1);
    }
    return true;
}

const struct variable *variables_find(struct variables variables, const char *name) {
    const struct variable *alike = NULL;
    for (size_t i = 0; i < variables.count; i++) {
        if (text_equal(variables.items[i].name, name)) return &variables.items[i];
        if (!strcasecmp(variables.items[i].name, name)) alike = &variables.items[i];
    }
    return alike;
}
