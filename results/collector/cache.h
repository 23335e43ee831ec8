/* Keeps the site's files that were served, until the store changes. Building one often means reading every run. */
#pragma once

#include "base/hash.h"
#include "results/store/store.h"

struct served_file {
    const char *type;
    const char *body;
    size_t length;
    bool compressed;
    struct digest hash; /* of the body before it was compressed */
};

struct site_cache;

/* Any number of threads may use it, until the arena is freed. */
bool cache_open(struct arena *arena, struct site_cache **out, const char *data_folder, struct error *err);
/* If it has the file, it calls `use`, which must not keep it, and returns true. *generation is for cache_put(). */
bool cache_get(struct site_cache *cache, uint64_t *generation, const char *key,
               void (*use)(void *, const struct served_file *), void *context);
/* Keeps a copy of a file that was built after cache_get() gave `generation`, unless it is outdated already or too
 * large. */
void cache_put(struct site_cache *cache, uint64_t generation, const char *key, const struct served_file *file);
