/* What the general registers may hold at one place in a flow. Shared by usage.c and registers.c alone. */
#pragma once

#include "harness/code/usage.h"

/* A set of a flow's pointers, in which several may share a bit. The two lowest stand for the results of calls. */
typedef uint64_t pointer_set;
enum { RESULT_BITS = 2, POINTER_BITS = 62 };

struct value {
    struct int_range range; /* for a pointer, of addresses */
    int64_t goal;           /* the bound that a loop's test was last seen to set, or UNBOUNDED */
    int64_t near;           /* for a pointer: see struct usage */
    pointer_set mixed;      /* it may also derive from these, in some unknown way */
    pointer_set loaded;     /* it may have been loaded through these */
    uint32_t pointer;       /* the one that it derives from, or NO_POINTER */
    unsigned bits;          /* below 64, `range` is only that of the lowest bits, without a sign */
};

struct registers {
    struct value values[GENERAL_REGISTERS];
    struct step_operand left, right; /* what the flags come from comparing; left.number is NO_REGISTER if unknown */
    bool tells_only_equality;
};

struct tracking {
    const struct flow *flow;
    struct usages usages;
    pointer_set escaped;
};

static inline pointer_set pointer_bit(uint32_t pointer) {
    return pointer == NO_POINTER ? 0 : (pointer_set)1 << (RESULT_BITS + pointer % POINTER_BITS);
}

struct value value_of_range(struct int_range range);
struct value value_join(struct value a, struct value b);
/* Notes that anything may be done with it. */
void value_escape(struct tracking *tracking, struct value value);
/* Notes the step's access to memory, if it has any. Then does what it does, unless it passes control on. */
void registers_apply(struct tracking *tracking, struct registers *registers, size_t index);
/* Narrows the values that were compared to those for which the condition holds. */
void registers_assume(struct registers *registers, enum condition condition);
