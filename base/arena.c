#include "base/arena.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Each allocation is a block of its own, so that the sanitizers see overruns. */
struct arena_item {
    struct arena_item *previous;
    void *object;
    void (*release)(void *);
};

static _Thread_local jmp_buf *guard;

bool memory_check(size_t bytes, const char *what, struct error *err) {
    enum { HEADROOM = 1 << 20 }; /* for the small allocations that follow */
    if (bytes < HEADROOM / 16) return true;
    void *trial = mmap(NULL, bytes + HEADROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (trial != MAP_FAILED) return munmap(trial, bytes + HEADROOM) == 0;
    error_set(err, ERR_FAILED, "out of memory: %.0f MB for %s do not fit", (double)bytes * 1e-6, what);
    return fail_hint(err, "make the case smaller, or raise the limit that `ulimit -v` shows");
}

bool memory_guard(bool (*work)(void *, struct error *), void *context, struct error *err) {
    jmp_buf abandoned;
    guard = &abandoned;
    if (setjmp(abandoned)) return guard = NULL, fail(err, ERR_FAILED, "out of memory");
    bool ok = work(context, err);
    guard = NULL;
    return ok;
}

void *checked(void *allocation) {
    if (allocation) return allocation;
    if (guard) longjmp(*guard, 1);
    fputs("error: out of memory\n", stderr);
    _Exit(3);
}

void *arena_own(struct arena *arena, void *object, void (*release)(void *)) {
    checked(object);
    struct arena_item *item = checked(malloc(sizeof *item));
    *item = (struct arena_item){arena->last, object, release};
    arena->last = item;
    return item->object;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size) {
    return arena_own(arena, calloc(count ? count : 1, size), free);
}

static void release_arena(void *inner) {
    arena_free(inner);
}

void arena_nest(struct arena *arena, struct arena *inner) {
    arena_own(arena, inner, release_arena);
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
