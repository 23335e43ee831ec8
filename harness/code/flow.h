/* The instructions that control can reach from one address without a call: through jumps, jump tables, exception
 * handlers and by falling through, so also in cold parts and in the functions that it ends by jumping to. */
#pragma once

#include "harness/code/library.h"

#define NO_STEP UINT32_MAX
#define NO_POINTER UINT32_MAX

struct flow_step {
    struct code_step step;
    uint32_t next;    /* the index of the one that it falls through to, or NO_STEP */
    uint32_t branch;  /* of the one that it jumps to, or of a call's landing pad; or NO_STEP */
    uint32_t pointer; /* the index of the address that it takes, or NO_POINTER */
    bool is_entry;    /* it may be entered with anything in the registers */
};

/* An address that the code takes. */
struct flow_pointer {
    uint64_t address;
    uint64_t function; /* the start of the function that takes it first */
    uint32_t *cases;   /* if it looks like a jump table: the index of each entry's step */
    size_t case_count;
};

/* Steps and pointers come in an order that does not depend on addresses. Nops that only align what follows them are
 * left out, like those that never run. */
struct flow {
    struct flow_step *steps;
    size_t count;
    struct flow_pointer *pointers;
    size_t pointer_count;
};

/* Starts from `entries.start`. If `entries.end` lies beyond it, each instruction up to there is an entry too.
 * False if some of the code cannot be decoded, or there is too much. */
bool flow_follow(struct arena *arena, struct flow *flow, struct library *library, struct address_span entries);

static inline bool step_jumps_indirectly(const struct code_step *step) {
    return step->action == ACTION_JUMP && !step->is_direct && !step->distance_at;
}
