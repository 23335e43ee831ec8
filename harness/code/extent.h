/* The data that may be touched through a pointer. A binary does not say which object a pointer is meant for: it may
 * point into one, just past one, or anywhere before one that is indexed from above 0. */
#pragma once

#include "harness/code/usage.h"

enum extent_kind {
    EXTENT_SPANS,
    EXTENT_TEXT,     /* one span, of a string */
    EXTENT_SECTIONS, /* each span is a whole section */
    EXTENT_UNKNOWN,  /* anything in the library, its code too */
};

struct extent {
    enum extent_kind kind;
    struct spans spans; /* the first is the nearest to the pointer */
};

/* For a pointer that is used, and that does not lead into code. */
struct extent extent_of(struct arena *arena, struct library *library, uint64_t address, const struct usage *usage);
/* Whether all that is touched lies in one section. */
bool usage_is_bounded(const struct library *library, const struct usage *usage);
/* Whether it starts with the distance to a function, as a table of callees without relocations would. */
bool leads_to_function(const struct library *library, uint64_t address);
