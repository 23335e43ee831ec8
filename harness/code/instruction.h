/* One machine instruction, as far as identity and causes need to know it. Only x86-64 is decoded. */
#pragma once

#include "base/text.h"

#include <stdint.h>

enum instruction_class {
    CLASS_INTEGER, /* arithmetic and logic, on scalars or vectors */
    CLASS_FLOAT,   /* add, multiply, multiply-add, compare and their kin */
    CLASS_MOVE,    /* loads, stores and copies that compute nothing */
    CLASS_SHUFFLE,
    CLASS_DIVIDE,
    CLASS_ROOT,
    CLASS_GATHER, /* and scatter */
    CLASS_CONVERT,
    CLASS_ATOMIC, /* and fences */
    CLASS_BRANCH, /* conditional or not */
    CLASS_CALL,   /* and return */
    CLASS_PADDING,
    CLASS_OTHER,
    CLASS_COUNT
};

/* A set of registers, in which all sizes of one register share a bit. */
typedef uint64_t register_set;
enum { REGISTER_COUNT = 64, STACK_POINTER = 1 << 4, FRAME_POINTER = 1 << 5 };

struct instruction {
    uint64_t address;
    unsigned length;
    const char *mnemonic;
    enum instruction_class class;
    unsigned vector_bits; /* 0 for a scalar, though it may lie in a vector register */
    unsigned lanes;       /* 1 for a scalar */
    unsigned element_bits;
    bool is_float;
    bool loads, stores;
    bool is_indexed;      /* its memory operand has an index register */
    int64_t displacement; /* of that operand */
    bool is_conditional;
    bool ends_block; /* a jump, a call or a return */
    uint64_t target; /* of a direct jump or call, or of an operand that is relative to the instruction; else 0 */
    register_set reads, address_reads, writes;
};

/* Why no instruction can be decoded on this architecture, or NULL. */
const char *instructions_absent(void);
/* False for bytes that are no instruction. `address` is where they are loaded. */
bool instruction_decode(struct instruction *instruction, const uint8_t *bytes, size_t available, uint64_t address);
/* In AT&T syntax. `target` stands in place of the address that it refers to, unless it is NULL. */
const char *instruction_text(struct arena *arena, const uint8_t *bytes, size_t available, const char *target);
const char *instruction_class_name(enum instruction_class class);
