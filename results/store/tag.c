#include "results/store/tag.h"

#include "base/random.h"

int64_t tag_of(const char *text) {
    if (!text) return 0;
    struct random hash = random_from_text(text);
    return (int64_t)random_next(&hash);
}

static uint64_t mix(uint64_t a, uint64_t b) {
    struct random hash = {a};
    hash.state = random_next(&hash) ^ b;
    return random_next(&hash);
}

int64_t tag_of_json(const json_t *value) {
    uint64_t tag = 0;
    if (json_is_string(value)) return tag_of(json_string_value(value));
    if (json_is_number(value)) {
        double number = json_number_value(value);
        memcpy(&tag, &number, sizeof tag);
    }
    for (size_t i = 0; i < json_array_size(value); i++) tag = mix(tag, (uint64_t)tag_of_json(json_array_get(value, i)));
    json_t *object = (json_t *)value;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        tag += mix((uint64_t)tag_of(json_object_iter_key(at)), (uint64_t)tag_of_json(json_object_iter_value(at)));
    return (int64_t)(!value || json_is_object(value) ? tag : mix(tag, json_is_number(value) ? JSON_REAL : value->type));
}

static void copy_member(json_t *to, const char *name, const json_t *from, const char *key) {
    json_t *value = json_object_get(from, key);
    if (value && !json_is_null(value)) json_object_set(to, name, value);
}

json_t *setting_json(struct arena *arena, const json_t *environment, const struct run_placement *placed) {
    /* Not the load, the memory or a clock rate: those differ on an unchanged machine. */
    static const char *const keys[] = {"cpu",  "architecture", "packages",    "numa_nodes", "cores",
                                       "cpus", "os",           "kernel",      "governor",   "turbo",
                                       "smt",  "hypervisor",   "clock_source"};
    json_t *setting = json_own(arena, json_object()),
           *placement = placed ? json_own(arena, placement_json(placed)) : NULL;
    for (size_t i = 0; environment && i < ARRAY_LEN(keys); i++) copy_member(setting, keys[i], environment, keys[i]);
    copy_member(setting, "placement.cpus", placement, "cpus");
    copy_member(setting, "placement.memory_nodes", placement, "memory_nodes");
    copy_member(setting, "placement.page_size", placement, "page_size");
    return setting;
}

int64_t hardware_tag(const json_t *environment) {
    return tag_of(json_get_text(environment, "cpu"));
}

int64_t code_tag(const struct artifact *artifact) {
    if (!artifact || !artifact->hash) return 0;
    uint64_t libraries = 0; /* as tag_of_json() has it */
    for (size_t i = 0; i < artifact->libraries.count; i++)
        libraries += mix((uint64_t)tag_of(artifact->libraries.items[i].name),
                         (uint64_t)tag_of(artifact->libraries.items[i].version));
    const json_t *irregular = json_object_get(artifact->rest, "libraries");
    if (irregular) libraries = (uint64_t)tag_of_json(irregular);
    return (int64_t)mix((uint64_t)tag_of(artifact->hash), mix(libraries, (uint64_t)tag_of(artifact->env)));
}

int64_t kernel_tag(const struct artifact *artifact) {
    if (!artifact || !artifact->kernel_hash || !artifact->kernel_layout) return 0;
    uint64_t placed = mix((uint64_t)tag_of(artifact->kernel_hash), (uint64_t)tag_of(artifact->kernel_layout));
    return (int64_t)mix(placed, (uint64_t)tag_of(artifact->env));
}

const char *suite_of(struct arena *arena, const char *case_id) {
    const char *slash = strchr(case_id, '/');
    return slash ? arena_strndup(arena, case_id, (size_t)(slash - case_id) + 1) : "/";
}
