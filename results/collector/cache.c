#include "results/collector/parts.h"

#include "base/map.h"

/* In bytes. A file is charged for its key, its slot and what the arena wastes, too. */
enum { CACHE_SIZE = 32000000, PER_FILE = 4096 };

struct site_cache {
    pthread_mutex_t lock;
    struct store *store; /* its own, since SQLite counts changes for each connection apart */
    int64_t version;
    uint64_t generation; /* grows whenever the store may have changed */
    struct arena arena;
    struct map files;
    size_t size;
};

static void empty(void *object) {
    struct site_cache *cache = object;
    arena_free(&cache->arena);
    cache->files = (struct map){0};
    cache->size = 0;
}

bool cache_open(struct arena *arena, struct site_cache **out, const char *data_folder, struct error *err) {
    struct site_cache *cache = *out = arena_own(arena, arena_alloc(arena, 1, sizeof *cache), empty);
    pthread_mutex_init(&cache->lock, NULL);
    return store_open(arena, &cache->store, data_folder, STORE_REPLICA, err);
}

/* The version moves with every commit, whichever process made it. */
static void follow_store(struct site_cache *cache) {
    int64_t version = 0;
    if (store_version(cache->store, &version, ERROR_IGNORED) && version == cache->version) return;
    cache->version = version;
    cache->generation++;
    empty(cache);
}

bool cache_get(struct site_cache *cache, uint64_t *generation, const char *key,
               void (*use)(void *, const struct served_file *), void *context) {
    pthread_mutex_lock(&cache->lock);
    follow_store(cache);
    *generation = cache->generation;
    const struct served_file *file = map_get(&cache->files, key);
    if (file) use(context, file);
    pthread_mutex_unlock(&cache->lock);
    return file != NULL;
}

void cache_put(struct site_cache *cache, uint64_t generation, const char *key, const struct served_file *file) {
    size_t size = file->length + PER_FILE;
    pthread_mutex_lock(&cache->lock);
    if (generation == cache->generation && size <= CACHE_SIZE && !map_get(&cache->files, key)) {
        if (cache->size + size > CACHE_SIZE) empty(cache);
        struct served_file *copy = arena_alloc(&cache->arena, 1, sizeof *copy);
        *copy = *file;
        copy->body = memcpy(arena_alloc(&cache->arena, file->length, 1), file->body, file->length);
        map_put(&cache->arena, &cache->files, key, copy);
        cache->size += size;
    }
    pthread_mutex_unlock(&cache->lock);
}
