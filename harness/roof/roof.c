#include "harness/roof/roof.h"

/* Memory is measured over this many times the caches, so that little of it stays in them. */
enum { BEYOND_CACHES = 4, LEAST_MEMORY_PROBE = 32 << 20, PROBE_UNIT = STREAMS * STREAM_UNIT };

static void add_level(struct roof *roof, const char *name, uint64_t capacity, uint64_t probed) {
    size_t each = probed / (unsigned)hwloc_bitmap_weight(roof->cpus) / PROBE_UNIT * PROBE_UNIT;
    if (each) roof->levels[roof->level_count++] = (struct memory_level){name, capacity, .probe_bytes = each};
}

/* Well past the inner caches, yet no larger than that needs: a guest has only a part of the cache that it is shown. */
static uint64_t probe_size(uint64_t capacity, uint64_t inner) {
    if (!inner) return capacity / 2;
    uint64_t midway = inner + (capacity > inner ? capacity - inner : capacity) / 2;
    return midway < 4 * inner ? midway : 4 * inner;
}

struct roof roof_plan(struct arena *arena, const struct topology *topology, const struct placement *placement) {
    static const hwloc_obj_type_t types[] = {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L4CACHE,
                                             HWLOC_OBJ_L5CACHE};
    struct roof roof = {.cpus = placement->cpus};
    uint64_t inner = 0;
    for (size_t i = 0; i < ARRAY_LEN(types); i++) {
        uint64_t capacity = topology_cache_bytes(topology, types[i], roof.cpus);
        if (!capacity) continue;
        /* One that is no larger than those inside it can only hold what they evict. */
        add_level(&roof, arena_printf(arena, "L%zu", i + 1), capacity > inner ? capacity : capacity + inner,
                  probe_size(capacity, inner));
        inner += capacity;
    }
    /* Where the caches are not known, no size is known to lie beyond them. */
    uint64_t beyond = BEYOND_CACHES * inner > LEAST_MEMORY_PROBE ? BEYOND_CACHES * inner : LEAST_MEMORY_PROBE;
    if (inner && beyond <= topology_memory_bytes(topology) / 2) add_level(&roof, "memory", 0, beyond);
    return roof;
}

json_t *roof_json(struct arena *arena, const struct roof *roof) {
    json_t *levels = json_array();
    for (const struct memory_level *level = roof->levels; level < roof->levels + roof->level_count; level++) {
        json_t *item = json_pack("{sssfsf}", "name", level->name, "bandwidth", level->bandwidth, "read", level->read);
        if (level->capacity) json_object_set_new(item, "capacity", json_integer((json_int_t)level->capacity));
        json_array_append_new(levels, item);
    }
    return json_own(arena, json_pack("{sisosss{sfsf}sosisb}", "threads", hwloc_bitmap_weight(roof->cpus), "cpus",
                                     bitmap_json(roof->cpus), "instructions", roof->instructions, "gflops",
                                     precision_name(FLOAT32), roof->gflops[FLOAT32], precision_name(FLOAT64),
                                     roof->gflops[FLOAT64], "levels", levels, "measurements", (int)roof->measurements,
                                     "disturbed", roof->disturbed));
}

static bool read_rate(double *rate, const json_t *object, const char *key) {
    *rate = json_number_value(json_object_get(object, key));
    return *rate > 0;
}

bool roof_from_json(struct roof *roof, const json_t *object) {
    const json_t *levels = json_object_get(object, "levels"), *gflops = json_object_get(object, "gflops");
    struct roof read = *roof;
    read.instructions = json_get_text(object, "instructions");
    read.measurements = (unsigned)json_integer_value(json_object_get(object, "measurements"));
    read.disturbed = json_is_true(json_object_get(object, "disturbed"));
    bool ok = read.instructions && read.measurements && json_array_size(levels) == read.level_count;
    for (enum precision i = FLOAT32; i < PRECISION_COUNT; i++)
        ok = ok && read_rate(&read.gflops[i], gflops, precision_name(i));
    for (size_t i = 0; i < read.level_count; i++)
        ok = ok && read_rate(&read.levels[i].read, json_array_get(levels, i), "read") &&
             read_rate(&read.levels[i].bandwidth, json_array_get(levels, i), "bandwidth");
    if (ok) *roof = read;
    return ok;
}
