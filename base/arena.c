#include "base/arena.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* Each allocation is a block of its own, so that the sanitizers see overruns. */
struct arena_item {
    struct arena_item *previous;
    void *object;
    void (*release)(void *);
};

void *checked(void *allocation) {
    if (allocation) return allocation;
    fputs("error: out of memory\n", stderr);
    _Exit(3);
}

void *arena_own(struct arena *arena, void *object, void (*release)(void *)) {
    struct arena_item *item = checked(malloc(sizeof *item));
    *item = (struct arena_item){arena->last, checked(object), release};
    arena->last = item;
    return item->object;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size) {
    return arena_own(arena, calloc(count ? count : 1, size), free);
}

char *arena_strdup(struct arena *arena, const char *text) {
    return arena_own(arena, strdup(text), free);
}

char *arena_strndup(struct arena *arena, const char *text, size_t length) {
    return arena_own(arena, strndup(text, length), free);
}

char *arena_printf(struct arena *arena, const char *format, ...) {
    char *text = NULL;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return arena_own(arena, length < 0 ? NULL : text, free);
}

void arena_free(struct arena *arena) {
    while (arena->last) {
        struct arena_item *item = arena->last;
        arena->last = item->previous;
        item->release(item->object);
        free(item);
    }
}

/* The capacity is implied by the count: the next power of two, plus the zeroed element. */
void *arena_grow(struct arena *arena, void *items, size_t count, size_t size) {
    if (items && (count & (count - 1)) != 0) return items;
    void *larger = arena_alloc(arena, (count ? 2 * count : 1) + 1, size);
    if (items) memcpy(larger, items, count * size);
    return larger;
}
