#include "base/map.h"

#include "base/random.h"
#include "base/text.h"

struct map_slot {
    const char *key;
    void *value;
};

/* The key's slot, or the empty one where it belongs. */
static struct map_slot *find(const struct map *map, const char *key) {
    struct random hash = random_from_text(key);
    size_t at = random_below(&hash, map->capacity);
    while (map->slots[at].key && !text_equal(map->slots[at].key, key)) at = (at + 1) % map->capacity;
    return &map->slots[at];
}

static void grow(struct arena *arena, struct map *map) {
    struct map larger = {.count = map->count, .capacity = 2 * map->capacity + 16};
    larger.slots = arena_alloc(arena, larger.capacity, sizeof *larger.slots);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].key) *find(&larger, map->slots[i].key) = map->slots[i];
    *map = larger;
}

void *map_get(const struct map *map, const char *key) {
    return map->capacity ? find(map, key)->value : NULL;
}

void map_put(struct arena *arena, struct map *map, const char *key, void *value) {
    if (2 * map->count >= map->capacity) grow(arena, map);
    struct map_slot *slot = find(map, key);
    if (!slot->key) {
        slot->key = arena_strdup(arena, key);
        map->count++;
    }
    slot->value = value;
}

bool map_add(struct arena *arena, struct map *map, const char *key) {
    bool is_new = !map_get(map, key);
    if (is_new) map_put(arena, map, key, map);
    return is_new;
}

void *map_obtain(struct arena *arena, struct map *map, const char *key, size_t size) {
    void *value = map_get(map, key);
    if (!value) map_put(arena, map, key, value = arena_alloc(arena, 1, size));
    return value;
}
