/* The site's files as they were last sent, kept while the store stays the same: most take all the runs to build. */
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

struct cache;

/* Any number of threads may use it, until the arena is freed. */
bool cache_open(struct arena *arena, struct cache **out, const char *data_folder, struct error *err);
/* If it has the file, lends it to `use` for the length of that call and returns true. If not, *era is for cache_put().
 */
bool cache_get(struct cache *cache, uint64_t *era, const char *key, void (*use)(void *, const struct served_file *),
               void *context);
/* Keeps a copy of a file that was built after cache_get() gave `era`, unless it is outdated already or too large. */
void cache_put(struct cache *cache, uint64_t era, const char *key, const struct served_file *file);
