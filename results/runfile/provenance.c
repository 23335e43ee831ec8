#include "results/runfile/provenance.h"

#include <math.h>

/* The members of `object` that `written`, which is released, does not reproduce. */
static json_t *rest_of(struct arena *arena, json_t *object, json_t *written) {
    json_t *rest = json_own(arena, json_object()), *value = NULL;
    const char *key = NULL;
    json_object_foreach(object, key, value) {
        if (!json_equal(value, json_object_get(written, key))) json_object_set(rest, key, value);
    }
    json_decref(written);
    return rest;
}

static json_t *with_rest(json_t *object, json_t *rest) {
    json_object_update(object, rest);
    return object;
}

struct components components_read(struct arena *arena, json_t *object) {
    if (!json_is_object(object)) return (struct components){0};
    struct components list = {.items = arena_alloc(arena, json_object_size(object), sizeof *list.items)};
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(object, name, value) {
        const json_t *version = json_is_object(value) ? json_object_get(value, "version") : value;
        const char *text = json_string_value(version);
        if (json_is_number(version)) text = arena_printf(arena, "%.15g", json_number_value(version));
        if (version && !text) text = canonical_json(arena, version);
        list.items[list.count++] = (struct component){name, text, json_get_text(value, "path")};
    }
    return list;
}

static json_t *count_json(double count) {
    return fabs(count) < 1e15 ? json_integer((json_int_t)count) : NULL;
}

json_t *artifact_json(const struct artifact *artifact) {
    if (!artifact) return NULL;
    json_t *libraries = artifact->libraries.items ? json_object() : NULL;
    for (size_t i = 0; i < artifact->libraries.count; i++)
        json_set_text(libraries, artifact->libraries.items[i].name, artifact->libraries.items[i].version);
    return with_rest(json_pack("{ss*ss*ss*so*so*ss*so*so*ss*sO*}", "hash", artifact->hash, "kernel_hash",
                               artifact->kernel_hash, "kernel_layout", artifact->kernel_layout, "kernel_size",
                               artifact->kernel_size > 0 ? json_integer(artifact->kernel_size) : NULL, "libraries",
                               libraries, "instructions", artifact->instructions, "instruction_count",
                               count_json(artifact->instruction_count), "vector_instructions",
                               count_json(artifact->vector_instructions), "env", artifact->env, "diff", artifact->diff),
                     artifact->rest);
}

struct artifact *artifact_read(struct arena *arena, json_t *object) {
    if (!object) return NULL;
    struct artifact *artifact = arena_alloc(arena, 1, sizeof *artifact);
    *artifact = (struct artifact){
        .hash = json_get_text(object, "hash"),
        .env = json_get_text(object, "env"),
        .instructions = json_get_text(object, "instructions"),
        .instruction_count = json_get_number(object, "instruction_count"),
        .vector_instructions = json_get_number(object, "vector_instructions"),
        .kernel_hash = json_get_text(object, "kernel_hash"),
        .kernel_layout = json_get_text(object, "kernel_layout"),
        .kernel_size = json_integer_value(json_object_get(object, "kernel_size")),
        .libraries = components_read(arena, json_object_get(object, "libraries")),
        .diff = json_object_get(object, "diff"),
    };
    artifact->rest = rest_of(arena, object, artifact_json(artifact));
    return artifact;
}

json_t *toolchain_json(const struct toolchain *toolchain) {
    if (!toolchain) return NULL;
    json_t *object = json_object();
    for (size_t i = 0; i < toolchain->tools.count; i++) {
        const struct component *tool = &toolchain->tools.items[i];
        json_object_set_new(object, tool->name, json_pack("{ss*ss*}", "version", tool->version, "path", tool->path));
    }
    return with_rest(object, toolchain->rest);
}

struct toolchain *toolchain_read(struct arena *arena, json_t *object) {
    if (!object) return NULL;
    struct toolchain *toolchain = arena_alloc(arena, 1, sizeof *toolchain);
    toolchain->tools = components_read(arena, object);
    toolchain->rest = rest_of(arena, object, toolchain_json(toolchain));
    return toolchain;
}

static json_t *indices_json(struct indices list) {
    json_t *array = list.count ? json_array() : NULL;
    for (size_t i = 0; i < list.count; i++) json_array_append_new(array, json_integer(list.items[i]));
    return array;
}

static struct indices indices_read(struct arena *arena, const json_t *array) {
    struct indices list = {0};
    for (size_t i = 0; i < json_array_size(array); i++)
        *ARENA_PUSH(arena, list.items, list.count) = json_integer_value(json_array_get(array, i));
    return list;
}

json_t *placement_json(const struct run_placement *placement) {
    if (!placement) return NULL;
    return with_rest(json_pack("{so*so*so*}", "cpus", indices_json(placement->cpus), "memory_nodes",
                               indices_json(placement->memory_nodes), "page_size",
                               placement->page_size ? json_integer(placement->page_size) : NULL),
                     placement->rest);
}

struct run_placement *placement_read(struct arena *arena, json_t *object) {
    if (!object) return NULL;
    struct run_placement *placement = arena_alloc(arena, 1, sizeof *placement);
    placement->cpus = indices_read(arena, json_object_get(object, "cpus"));
    placement->memory_nodes = indices_read(arena, json_object_get(object, "memory_nodes"));
    placement->page_size = json_integer_value(json_object_get(object, "page_size"));
    placement->rest = rest_of(arena, object, placement_json(placement));
    return placement;
}
