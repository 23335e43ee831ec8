/* Appends x86-64 instructions to a translator's code. None of them changes the flags. */
#pragma once

#include "harness/worker/count/translator.h"

/* Registers go by their numbers in the encoding. */
enum { NO_REGISTER = -1, RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, REGISTERS = 16 };
enum opcode { STORE = 0x89, LOAD = 0x8b, LEA = 0x8d, STORE_CONSTANT = 0xc7, INDIRECT = 0xff };
/* With INDIRECT, these stand in place of the register. */
enum { INDIRECT_CALL = 2, INDIRECT_JUMP = 4, INDIRECT_PUSH = 6 };
enum { JRCXZ = 0xe3, JUMP_LENGTH = 5 };

struct address {
    int base, index;
    unsigned scale;
    int64_t displacement;
    bool is_32_bit;
};

static inline struct address address_in(int base, int64_t displacement) {
    return (struct address){base, NO_REGISTER, .displacement = displacement};
}

static inline struct address address_sum(int base, int index, unsigned scale) {
    return (struct address){base, index, .scale = scale};
}

/* Of the general register that it is a part of, or NO_REGISTER. */
int register_number(ZydisRegister name);
/* Without its segment, and without an index that is a vector. One relative to the instruction becomes absolute. */
struct address address_of(const struct decoded *instruction, const ZydisDecodedOperand *operand);

void emit_bytes(struct translator *translator, const void *bytes, size_t length);
#define EMIT(translator, ...) emit_bytes(translator, (const uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))
/* These work on 64 bits. A slot is a member of the translator, or lies in its data. */
void emit_memory(struct translator *translator, enum opcode opcode, int reg, struct address address);
void emit_slot(struct translator *translator, enum opcode opcode, int reg, const void *slot);
void emit_slot_constant(struct translator *translator, const void *slot, uint32_t value);
void emit_move(struct translator *translator, int to, int from);
void emit_constant(struct translator *translator, int reg, uint64_t value);
/* A `lea` that also takes an absolute address of 64 bits. */
void emit_address(struct translator *translator, int reg, struct address address);
/* Any instruction of two operands. Gives up if there is no such one. */
void emit_encoded(struct translator *translator, ZydisMnemonic mnemonic, ZydisEncoderOperand to,
                  ZydisEncoderOperand from);

/* Both return the end of the jump, for jump_link(). The second takes the condition of the given jump. */
uint8_t *emit_jump(struct translator *translator, const uint8_t *to);
uint8_t *emit_jump_if(struct translator *translator, const struct decoded *jump, const uint8_t *to);
void jump_link(uint8_t *end, const uint8_t *to);
/* To any address. */
void emit_far_jump(struct translator *translator, const uint8_t *to);
/* A jump over at most 127 bytes if rcx is 0. Give its result to skip_ends_here(). */
uint8_t *emit_skip_if_rcx_is_zero(struct translator *translator);
void skip_ends_here(const struct translator *translator, uint8_t *skip);
