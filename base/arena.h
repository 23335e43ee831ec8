/* Memory that is released all at once. Start with `struct arena arena = {0}` and end with arena_free().
 * Running out of memory ends the program with status 3, so no allocation returns NULL. Where a suite chooses the size,
 * use memory_check() or memory_guard(), which end only the case. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))

struct arena {
    struct arena_item *last;
};

/* Passes on the result of any allocating call, or ends the program if it is NULL. */
void *checked(void *allocation) __attribute__((returns_nonnull));

/* Fails with ERR_FAILED, naming `what`, unless so many more bytes can be allocated now. */
bool memory_check(size_t bytes, const char *what, struct error *err);
/* Runs work(context), and fails with ERR_FAILED if that runs out of memory. The work is then abandoned midway, and what
 * only its own stack refers to is lost, so it should be a plain computation. Guards do not nest. */
bool memory_guard(bool (*work)(void *context, struct error *err), void *context, struct error *err);

/* Zeroed room for `count` elements. */
void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
/* Has arena_free() call release(object), latest first. Returns the object. */
void *arena_own(struct arena *arena, void *object, void (*release)(void *)) __attribute__((returns_nonnull));
/* Has arena_free() free another arena too, such as that of a thread. */
void arena_nest(struct arena *arena, struct arena *inner);
char *arena_strdup(struct arena *arena, const char *text) __attribute__((returns_nonnull));
char *arena_strndup(struct arena *arena, const char *text, size_t length) __attribute__((returns_nonnull));
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2) __attribute__((returns_nonnull));
/* Leaves the arena empty and usable. */
void arena_free(struct arena *arena);

/* Declares an arena that is freed when its block is left, by whichever way. Return nothing that lives in it. */
#define SCRATCH_ARENA(name) struct arena name __attribute__((cleanup(arena_free))) = {0}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t size) __attribute__((returns_nonnull));
/* Appends a zeroed element to an array that only this macro has grown, and gives its address.
 * Earlier elements may move. A zeroed element always follows the last. */
#define ARENA_PUSH(arena, items, count)                                                                                \
    ((items) = arena_grow((arena), (items), (count), sizeof(__typeof__(*(items)))), &(items)[(count)++])
