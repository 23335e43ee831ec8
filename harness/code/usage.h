/* What a flow does with each address that it takes, found by following the ranges of the values in its registers. */
#pragma once

#include "harness/code/flow.h"
#include "harness/code/range.h"

/* The registers in which a function can return an address. */
enum { RESULT_IN_RAX = 1, RESULT_IN_RDX = 2, ANY_RESULT = 3 };

/* All bounds are addresses; an upper one is the end of the last byte. */
struct usage {
    int64_t low, high;           /* of all that may be touched through it; low > high if nothing is. May be infinite */
    int64_t near_low, near_high; /* of what is touched where each index is as near to 0 as it can be */
    bool is_accessed;            /* by the flow itself */
    bool is_moved;               /* something is added to it */
    bool is_scaled;              /* an index of elements larger than a byte is */
    bool is_relative;            /* a number that was loaded through it is, so that it may point to any other object */
    bool is_jumped_to;           /* after such an addition: it is a jump table */
    bool escapes;                /* it is passed on, stored or lost track of; `low` and `high` are then infinite */
};

struct usages {
    struct usage *items; /* one for each of the flow's pointers */
    int64_t *distances;  /* for each step: between two of those pointers that it compares or subtracts; else 0 */
    unsigned results;    /* those of the functions that it calls which it may use as addresses */
};

/* `results` are those of its own that its caller may use as addresses. */
struct usages usages_find(struct arena *arena, const struct library *library, const struct flow *flow,
                          unsigned results);

/* Of an address that is only known to be stored somewhere. */
static inline struct usage usage_of_escaped(uint64_t address) {
    int64_t near = (int64_t)(address % (uint64_t)UNBOUNDED);
    return (struct usage){-UNBOUNDED, UNBOUNDED, near, near, .escapes = true};
}
