/* What a result came from: the code that ran, the tools that built it, and where it ran.
 *
 * Code identity and blame read these members. Other programs write run files too, so reading never fails: a member
 * that is unknown or has an unexpected form is kept in `rest`, and is written back exactly as it came. */
#pragma once

#include "base/json.h"

/* A tool or a library. `version` and `path` may be NULL. */
struct component {
    const char *name, *version, *path;
};

struct components {
    struct component *items;
    size_t count;
};

struct artifact {
    const char *hash;                              /* of all the code that ran */
    const char *env;                               /* a hash of the kernel's environment variables, if it has any */
    const char *instructions;                      /* a hash that addresses and padding do not change */
    double instruction_count, vector_instructions; /* NaN if not counted */
    const char *kernel_hash;     /* of the code and data that this kernel can reach, without addresses; or NULL */
    const char *kernel_layout;   /* of their places in their cache lines; NULL without `kernel_hash` */
    json_int_t kernel_size;      /* the bytes of that code; 0 if unknown */
    struct components libraries; /* each one's version is its hash, or "system" */
    json_t *diff;                /* from the base's code, for people to read */
    json_t *rest;
};

struct toolchain {
    struct components tools;
    json_t *rest;
};

/* The numbers of CPUs or of NUMA nodes; none if they are unknown. */
struct indices {
    json_int_t *items;
    size_t count;
};

/* As read back from the running process. */
struct run_placement {
    struct indices cpus, memory_nodes;
    json_int_t page_size; /* 0 if unknown */
    json_t *rest;         /* also what no rule reads, such as "threads" and "device" */
};

/* Each returns NULL for NULL. The result lives in the arena, and points into `object`. */
struct artifact *artifact_read(struct arena *arena, json_t *object);
struct toolchain *toolchain_read(struct arena *arena, json_t *object);
struct run_placement *placement_read(struct arena *arena, json_t *object);
/* Takes each member of an object as a component: its version is the member, or that member's "version". */
struct components components_read(struct arena *arena, json_t *object);

/* Each returns a new reference, or NULL for NULL, which json_own() does not take. */
json_t *artifact_json(const struct artifact *artifact);
json_t *toolchain_json(const struct toolchain *toolchain);
json_t *placement_json(const struct run_placement *placement);
