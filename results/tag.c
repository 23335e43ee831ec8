#include "results/tag.h"

#include "base/random.h"

#include <stdlib.h>

int64_t tag_of(const char *text) {
    if (!text) return 0;
    struct random hash = random_from_text(text);
    return (int64_t)random_next(&hash);
}

const char *canonical_json(struct arena *arena, const json_t *value) {
    return arena_own(arena, json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY), free);
}

int64_t tag_of_json(const json_t *object) {
    if (!json_object_size(object)) return 0;
    struct arena arena = {0};
    int64_t tag = tag_of(canonical_json(&arena, object));
    arena_free(&arena);
    return tag;
}

static void copy_member(json_t *to, const char *name, const json_t *from, const char *key) {
    json_t *value = json_object_get(from, key);
    if (value && !json_is_null(value)) json_object_set(to, name, value);
}

json_t *setting_json(struct arena *arena, const json_t *environment, const json_t *placement) {
    /* Not the load, the memory or a clock rate: those differ on an unchanged machine. */
    static const char *const keys[] = {"cpu",  "architecture", "packages",    "numa_nodes", "cores",
                                       "cpus", "os",           "kernel",      "governor",   "turbo",
                                       "smt",  "hypervisor",   "clock_source"};
    json_t *setting = json_own(arena, json_object());
    for (size_t i = 0; i < ARRAY_LEN(keys); i++) copy_member(setting, keys[i], environment, keys[i]);
    copy_member(setting, "placement.cpus", placement, "cpus");
    copy_member(setting, "placement.memory_nodes", placement, "memory_nodes");
    copy_member(setting, "placement.page_size", placement, "page_size");
    return setting;
}

json_t *code_json(struct arena *arena, const json_t *artifact) {
    json_t *code = json_own(arena, json_object());
    copy_member(code, "hash", artifact, "hash");
    if (json_object_size(code)) copy_member(code, "libraries", artifact, "libraries");
    return code;
}
