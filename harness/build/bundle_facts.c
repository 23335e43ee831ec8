#include "harness/build/bundle_facts.h"

/* Stands in place of the hash of a library that is not copied. */
static const char SYSTEM[] = "system";

static bool read_parts(struct arena *arena, struct bundle_parts *parts, json_t *object) {
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(object, name, value) {
        const char *hash = json_string_value(value);
        if (!hash) return false;
        *ARENA_PUSH(arena, parts->items, parts->count) =
            (struct bundle_part){name, text_equal(hash, SYSTEM) ? NULL : hash};
    }
    return json_is_object(object);
}

static bool read_words(struct arena *arena, struct strings *words, const json_t *array) {
    *words = json_read_strings(arena, array);
    return json_is_array(array) && words->count == json_array_size(array);
}

bool bundle_facts_read(struct arena *arena, struct bundle_facts *facts, const json_t *json) {
    json_t *libraries = NULL, *files = NULL, *runtime = NULL, *settings = NULL;
    json_int_t code_size = 0, count = -1, vector = -1;
    int has_library = 0;
    *facts = (struct bundle_facts){0};
    if (json_unpack((json_t *)json, "{ss sI sb so so so so s?s s?I s?I}", "hash", &facts->hash, "code_size", &code_size,
                    "has_library", &has_library, "runtime", &runtime, "libraries", &libraries, "files", &files,
                    "settings", &settings, "instructions", &facts->instructions, "instruction_count", &count,
                    "vector_instructions", &vector) != 0)
        return false;
    facts->code_size = (uint64_t)code_size;
    facts->has_library = has_library;
    if (facts->instructions) {
        if (count < 0 || vector < 0) return false;
        facts->instruction_count = (uint64_t)count;
        facts->vector_instructions = (uint64_t)vector;
    }
    return *facts->hash && read_parts(arena, &facts->libraries, libraries) && read_parts(arena, &facts->files, files) &&
           read_words(arena, &facts->runtime, runtime) && read_words(arena, &facts->settings, settings);
}

json_t *bundle_parts_json(struct bundle_parts parts) {
    json_t *object = json_object();
    for (size_t i = 0; i < parts.count; i++)
        json_set_text(object, parts.items[i].name, parts.items[i].hash ? parts.items[i].hash : SYSTEM);
    return object;
}

json_t *bundle_facts_json(const struct bundle_facts *facts) {
    json_t *settings = json_array();
    /* Not json_strings(), which drops control characters. */
    for (size_t i = 0; i < facts->settings.count; i++)
        json_array_append_new(settings, json_string(facts->settings.items[i]));
    json_t *json =
        json_pack("{ss sI sb so so so so}", "hash", facts->hash, "code_size", (json_int_t)facts->code_size,
                  "has_library", facts->has_library, "runtime", json_strings(facts->runtime), "libraries",
                  bundle_parts_json(facts->libraries), "files", bundle_parts_json(facts->files), "settings", settings);
    if (facts->instructions)
        json_object_update_new(json, json_pack("{ss sI sI}", "instructions", facts->instructions, "instruction_count",
                                               (json_int_t)facts->instruction_count, "vector_instructions",
                                               (json_int_t)facts->vector_instructions));
    return json;
}
