#include "harness/build/bundle.h"

#include <math.h>

static bool holds_hashes(json_t *object) {
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (!json_is_string(json_object_iter_value(at))) return false;
    return json_is_object(object);
}

static bool read_words(struct arena *arena, struct strings *words, const json_t *array) {
    *words = json_read_strings(arena, array);
    return json_is_array(array) && words->count == json_array_size(array);
}

bool bundle_facts_read(struct arena *arena, struct bundle_facts *facts, const json_t *json) {
    json_t *libraries = NULL, *files = NULL, *runtime = NULL, *settings = NULL;
    struct artifact code = {.instruction_count = NAN, .vector_instructions = NAN};
    int has_library = 0;
    if (json_unpack((json_t *)json, "{ss sI sb so so so so s?s s?F s?F}", "hash", &code.hash, "code_size",
                    &facts->code_size, "has_library", &has_library, "runtime", &runtime, "libraries", &libraries,
                    "files", &files, "settings", &settings, "instructions", &code.instructions, "instruction_count",
                    &code.instruction_count, "vector_instructions", &code.vector_instructions) != 0)
        return false;
    code.kernel_hash = json_get_text(json, "kernel_hash");
    code.kernel_layout = json_get_text(json, "kernel_layout");
    code.kernel_size = json_integer_value(json_object_get(json, "kernel_size"));
    code.libraries = components_read(arena, libraries);
    facts->artifact = code;
    facts->files = components_read(arena, files);
    facts->has_library = has_library;
    return *code.hash && !(code.instructions && isnan(code.instruction_count + code.vector_instructions)) &&
           holds_hashes(libraries) && holds_hashes(files) && read_words(arena, &facts->runtime, runtime) &&
           read_words(arena, &facts->settings, settings);
}

json_t *bundle_facts_json(const struct bundle_facts *facts) {
    json_t *json = artifact_json(&facts->artifact), *files = json_object(), *settings = json_array();
    for (size_t i = 0; i < facts->files.count; i++)
        json_set_text(files, facts->files.items[i].name, facts->files.items[i].version);
    /* Not json_strings(), which drops control characters. */
    for (size_t i = 0; i < facts->settings.count; i++)
        json_array_append_new(settings, json_string(facts->settings.items[i]));
    json_object_update_new(json, json_pack("{sI sb so so so}", "code_size", facts->code_size, "has_library",
                                           facts->has_library, "runtime", json_strings(facts->runtime), "files", files,
                                           "settings", settings));
    return json;
}
