/* A hash table from strings to pointers, living in an arena. Starts as {0}. */
#pragma once

#include "base/arena.h"

struct map {
    struct map_slot *slots;
    size_t count;
    size_t capacity;
};

/* NULL if the key is absent. */
void *map_get(const struct map *map, const char *key);
/* Adds or replaces. The key is copied. */
void map_put(struct arena *arena, struct map *map, const char *key, void *value);
/* For a map that serves as a set. Returns false if the key was there already. */
bool map_add(struct arena *arena, struct map *map, const char *key);
/* The key's value. An absent key is added first, with `size` zeroed bytes as its value. */
void *map_obtain(struct arena *arena, struct map *map, const char *key, size_t size);
