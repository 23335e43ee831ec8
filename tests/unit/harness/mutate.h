/* Damaged inputs for the parsers. */
#pragma once

#include "base/random.h"
#include "base/text.h"

/* A copy with a few bytes replaced, by any byte or by another of its own, and sometimes cut short.
 * Its block ends with the data, so that the sanitizers see a read past it. */
static inline char *mutate(struct arena *arena, struct random *random, const char *data, size_t *length) {
    if (random_below(random, 4) == 0) *length = 1 + random_below(random, *length);
    char *copy = memcpy(arena_alloc(arena, *length, 1), data, *length);
    for (uint64_t edits = 1 + random_below(random, 3); edits; edits--) {
        char byte = (char)(random_below(random, 4) ? data[random_below(random, *length)] : (char)random_next(random));
        copy[random_below(random, *length)] = byte;
    }
    return copy;
}

static inline const char *mutate_text(struct arena *arena, struct random *random, const char *text) {
    size_t length = strlen(text);
    const char *copy = mutate(arena, random, text, &length);
    return arena_strndup(arena, copy, length);
}
