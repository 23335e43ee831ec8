/* A function's instructions, and the loops that they form. */
#pragma once

#include "harness/code/instruction.h"

/* Instructions that are in no loop have this one. */
enum { NO_LOOP = 0 };

struct loop {
    size_t header, latch; /* the instruction at which each iteration starts, and the last that leads back to it */
    bool is_innermost;
};

struct flow {
    struct instruction *instructions; /* in the order of their addresses */
    size_t *loop_of;                  /* each one's innermost loop */
    size_t count;
    struct loop *loops;
    size_t loop_count; /* with NO_LOOP */
    bool has_frame_pointer;
};

/* Decodes the bytes, which lie at `address`, as far as they are instructions. */
struct flow flow_decode(struct arena *arena, const uint8_t *bytes, size_t size, uint64_t address);
/* The place of the instruction that holds the address, or flow->count. */
size_t flow_find(const struct flow *flow, uint64_t address);
/* Whether it reads or writes a fixed place of the stack frame, as a spill does. */
bool flow_uses_frame(const struct flow *flow, const struct instruction *instruction);
