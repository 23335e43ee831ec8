/* The machine's cores, caches and memory as hwloc sees them, and the CPUs that this process may use. */
#pragma once

#include "base/json.h"

#include <hwloc.h>

struct topology {
    hwloc_topology_t hwloc;
    hwloc_bitmap_t allowed; /* CPUs: the affinity that we inherited, which hwloc by itself would ignore */
};

/* Loads this machine. The arena owns the result. */
bool topology_load(struct arena *arena, struct topology *topology, struct error *err);
/* The same with the CPUs and memory that a cgroup hides, as that of a Slurm job does. */
bool topology_load_whole(struct arena *arena, struct topology *topology, struct error *err);
/* Confines this thread, and all that it starts, to a list of CPUs. They may be ones that the kernel has isolated. */
bool topology_keep_to(struct arena *arena, const char *list, struct error *err);
/* Wraps a loaded hwloc topology, which the arena then owns. All CPUs of an invented one are allowed. */
struct topology topology_adopt(struct arena *arena, hwloc_topology_t hwloc);
/* The core that holds a CPU, or the CPU itself where hwloc knows no cores. */
hwloc_obj_t topology_core_of(const struct topology *topology, hwloc_obj_t cpu);
/* The physical cores with an allowed CPU. */
unsigned topology_core_count(const struct topology *topology);
/* Of all caches of that level which those CPUs use. */
uint64_t topology_cache_bytes(const struct topology *topology, hwloc_obj_type_t type, hwloc_const_bitmap_t cpus);
uint64_t topology_memory_bytes(const struct topology *topology);
/* A new array of its levels from the top, each with its type, its count and, for memory, the size of one. */
json_t *topology_json(const struct topology *topology);

hwloc_bitmap_t bitmap_new(struct arena *arena);
/* A new array of its numbers. */
json_t *bitmap_json(hwloc_const_bitmap_t bitmap);
/* As "0-3,8". */
char *bitmap_text(struct arena *arena, hwloc_const_bitmap_t bitmap);
/* Reads such a list. Fails with ERR_INPUT. */
bool cpus_parse(hwloc_bitmap_t cpus, const char *list, struct error *err);
