/* An x86-64 instruction, as far as it takes to follow control and the values in the general registers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Registers have their numbers of the instruction set. */
enum {
    NO_REGISTER = -1,
    RAX = 0,
    RCX = 1,
    RDX = 2,
    RSP = 4,
    RSI = 6,
    RDI = 7,
    R8,
    R9,
    R10,
    R11,
    GENERAL_REGISTERS = 16
};

enum action {
    ACTION_OTHER, /* only `reads`, `writes` and `memory` tell of it */
    ACTION_NOTHING,
    /* These write the register `to`. */
    ACTION_MOVE, /* with zeros above a narrower `from` */
    ACTION_EXTEND_SIGN,
    ACTION_ADDRESS,
    ACTION_ADD,
    ACTION_SUBTRACT,
    ACTION_AND,
    ACTION_SHIFT_RIGHT,
    ACTION_MULTIPLY, /* `from` by `factor` */
    ACTION_SELECT,   /* `from`, if the condition holds */
    /* These write none. */
    ACTION_COMPARE,
    ACTION_CALL,
    ACTION_JUMP,
    ACTION_BRANCH,
    ACTION_RETURN,
    ACTION_TRAP,
};

/* Flipping the lowest bit gives the opposite. */
enum condition {
    IF_UNKNOWN,
    IF_NOT_UNKNOWN,
    IF_EQUAL,
    IF_UNEQUAL,
    IF_BELOW,
    IF_NOT_BELOW,
    IF_ABOVE,
    IF_NOT_ABOVE,
    IF_LESS,
    IF_NOT_LESS,
    IF_GREATER,
    IF_NOT_GREATER,
};

/* A general register, a constant, or else any value of that many bits. */
struct step_operand {
    int64_t constant;
    int16_t number; /* of the register, or NO_REGISTER */
    uint16_t bits;
    bool is_constant;
};

struct memory_operand {
    int64_t displacement;
    uint32_t size; /* 0 if nothing is read or written */
    int16_t base, index;
    uint8_t scale;
    bool is_unbounded; /* what it touches does not follow from the above, as for a gather */
};

struct code_step {
    uint64_t address;
    uint64_t target; /* of a direct jump or call, or of a memory operand that is relative to the instruction */
    const char *mnemonic;
    struct step_operand to, from;
    struct memory_operand memory;
    int64_t factor;
    enum action action;
    enum condition condition;
    uint16_t reads, writes; /* a bit for each register that it reads whole, but for addressing, or writes any part of */
    uint8_t length;
    uint8_t distance_at; /* where the four bytes that lead to a relative memory operand lie in it; 0 without one */
    bool is_direct;      /* a jump or call to `target` */
    bool writes_flags;
    bool stores; /* to memory other than the stack */
};

/* False for bytes that are no instruction, and for all bytes unless this program is built for x86-64. */
bool step_decode(struct code_step *step, const uint8_t *bytes, size_t available, uint64_t address);
/* Faster, and fills in only `address`, `length`, `distance_at` and, with that, `target`. */
bool step_skim(struct code_step *step, const uint8_t *bytes, size_t available, uint64_t address);
