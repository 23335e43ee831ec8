#include "targets/topology.h"

#include <stdlib.h>

static void release_bitmap(void *bitmap) {
    hwloc_bitmap_free(bitmap);
}

static void release_topology(void *hwloc) {
    hwloc_topology_destroy(hwloc);
}

hwloc_bitmap_t bitmap_new(struct arena *arena) {
    return arena_own(arena, hwloc_bitmap_alloc(), release_bitmap);
}

char *bitmap_text(struct arena *arena, hwloc_const_bitmap_t bitmap) {
    char *text = NULL;
    hwloc_bitmap_list_asprintf(&text, bitmap);
    return arena_own(arena, text, free);
}

json_t *bitmap_json(hwloc_const_bitmap_t bitmap) {
    json_t *array = json_array();
    for (int bit = -1; (bit = hwloc_bitmap_next(bitmap, bit)) >= 0;) json_array_append_new(array, json_integer(bit));
    return array;
}

struct topology topology_adopt(struct arena *arena, hwloc_topology_t hwloc) {
    struct topology topology = {arena_own(arena, hwloc, release_topology), bitmap_new(arena)};
    if (!hwloc_topology_is_thissystem(hwloc) || hwloc_get_cpubind(hwloc, topology.allowed, HWLOC_CPUBIND_THREAD) != 0)
        hwloc_bitmap_fill(topology.allowed);
    hwloc_bitmap_and(topology.allowed, topology.allowed, hwloc_topology_get_allowed_cpuset(hwloc));
    return topology;
}

static bool load(struct arena *arena, struct topology *topology, unsigned long flags, struct error *err) {
    hwloc_topology_t hwloc = NULL;
    if (hwloc_topology_init(&hwloc) != 0) return fail_errno(err, "cannot start hwloc");
    hwloc_topology_set_flags(hwloc, flags);
    /* Its x86 probe would visit every CPU, disturbing a run that holds the machine. */
    hwloc_topology_set_components(hwloc, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    if (hwloc_topology_load(hwloc) != 0) {
        error_set_errno(err, "hwloc cannot read this machine's topology");
        hwloc_topology_destroy(hwloc);
        return false;
    }
    *topology = topology_adopt(arena, hwloc);
    return true;
}

bool topology_load(struct arena *arena, struct topology *topology, struct error *err) {
    return load(arena, topology, 0, err);
}

bool topology_load_whole(struct arena *arena, struct topology *topology, struct error *err) {
    return load(arena, topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED, err);
}

bool cpus_parse(hwloc_bitmap_t cpus, const char *list, struct error *err) {
    enum { MOST_CPUS = 65536 };
    hwloc_bitmap_zero(cpus);
    /* hwloc's own reader takes "3-" for all CPUs from 3 on, and "010" for 8. */
    for (const char *at = list;; at++) {
        unsigned first = 0, last = 0;
        int length = 0;
        if (sscanf(at, " %6u %n- %6u %n", &first, &length, &last, &length) == 1) last = first; // NOLINT(cert-err34-c)
        if (!length || first > last || last >= MOST_CPUS) break;
        hwloc_bitmap_set_range(cpus, first, (int)last);
        at += length;
        if (!*at) return true;
        if (*at != ',') break;
    }
    return fail(err, ERR_INPUT, "\"%s\" is not a list of CPUs, such as 2-7,10", list);
}

bool topology_keep_to(struct arena *arena, const char *list, struct error *err) {
    struct topology topology;
    hwloc_bitmap_t wanted = bitmap_new(arena), got = bitmap_new(arena);
    if (!cpus_parse(wanted, list, err) || !topology_load(arena, &topology, err)) return false;
    if (hwloc_set_cpubind(topology.hwloc, wanted, HWLOC_CPUBIND_THREAD) == 0 &&
        hwloc_get_cpubind(topology.hwloc, got, HWLOC_CPUBIND_THREAD) == 0 && hwloc_bitmap_isequal(wanted, got))
        return true;
    return fail(err, ERR_INPUT, "CPUs %s are reserved, but only %s can be used there", list,
                bitmap_text(arena, hwloc_topology_get_allowed_cpuset(topology.hwloc)));
}

hwloc_obj_t topology_core_of(const struct topology *topology, hwloc_obj_t cpu) {
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology->hwloc, HWLOC_OBJ_CORE, cpu);
    return core ? core : cpu;
}

unsigned topology_core_count(const struct topology *topology) {
    unsigned count = 0;
    hwloc_obj_t last = NULL;
    for (hwloc_obj_t cpu = hwloc_get_obj_by_type(topology->hwloc, HWLOC_OBJ_PU, 0); cpu; cpu = cpu->next_cousin) {
        if (!hwloc_bitmap_isset(topology->allowed, cpu->os_index) || topology_core_of(topology, cpu) == last) continue;
        last = topology_core_of(topology, cpu);
        count++;
    }
    return count;
}

uint64_t topology_cache_bytes(const struct topology *topology, hwloc_obj_type_t type, hwloc_const_bitmap_t cpus) {
    uint64_t bytes = 0;
    for (hwloc_obj_t cache = NULL; (cache = hwloc_get_next_obj_by_type(topology->hwloc, type, cache));)
        if (hwloc_bitmap_intersects(cache->cpuset, cpus)) bytes += cache->attr->cache.size;
    return bytes;
}

uint64_t topology_memory_bytes(const struct topology *topology) {
    return hwloc_get_root_obj(topology->hwloc)->total_memory;
}

static uint64_t size_of(hwloc_obj_t object) {
    if (object->type == HWLOC_OBJ_NUMANODE) return object->attr->numanode.local_memory;
    return hwloc_obj_type_is_cache(object->type) ? object->attr->cache.size : 0;
}

json_t *topology_json(const struct topology *topology) {
    static const struct {
        hwloc_obj_type_t type;
        const char *name;
    } levels[] = {
        {HWLOC_OBJ_PACKAGE, "Package"}, {HWLOC_OBJ_NUMANODE, "NUMANode"}, {HWLOC_OBJ_L3CACHE, "L3"},
        {HWLOC_OBJ_L2CACHE, "L2"},      {HWLOC_OBJ_L1CACHE, "L1d"},       {HWLOC_OBJ_CORE, "Core"},
        {HWLOC_OBJ_PU, "PU"},
    };
    json_t *array = json_array();
    for (size_t i = 0; i < ARRAY_LEN(levels); i++) {
        hwloc_obj_t first = hwloc_get_obj_by_type(topology->hwloc, levels[i].type, 0);
        if (!first) continue;
        json_t *level = json_pack("{sssi}", "type", levels[i].name, "count",
                                  hwloc_get_nbobjs_by_type(topology->hwloc, levels[i].type));
        if (size_of(first)) json_object_set_new(level, "size", json_integer((json_int_t)size_of(first)));
        json_array_append_new(array, level);
    }
    return array;
}
