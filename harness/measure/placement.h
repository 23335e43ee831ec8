/* Which CPUs and memory a case gets. A pure function of the topology, so every process of a case, and every run on
 * one machine, gets the same. */
#pragma once

#include "results/runfile/provenance.h"
#include "targets/topology.h"

struct placement {
    unsigned threads;
    hwloc_bitmap_t cpus;  /* one for each thread */
    hwloc_bitmap_t nodes; /* the NUMA nodes of those CPUs */
    bool shares_cores;    /* some are SMT siblings */
    bool mixes_kinds;     /* some are slower cores */
};

/* Fails with ERR_SKIPPED if fewer CPUs are allowed. */
bool placement_choose(struct arena *arena, struct placement *placement, const struct topology *topology,
                      unsigned threads, struct error *err);
struct indices bitmap_indices(struct arena *arena, hwloc_const_bitmap_t bitmap);
