#include "harness/worker/count/emit.h"

#include <string.h>

enum { REX_W = 0x48, REX_R = 4, REX_X = 2, REX_B = 1, ADDRESS_SIZE_PREFIX = 0x67 };

int register_number(ZydisRegister name) {
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15 ? (int)(whole - ZYDIS_REGISTER_RAX) : NO_REGISTER;
}

struct address address_of(const struct decoded *instruction, const ZydisDecodedOperand *operand) {
    struct address address = {register_number(operand->mem.base), register_number(operand->mem.index),
                              operand->mem.scale, operand->mem.disp.value,
                              instruction->info.address_width == 32 && operand->mem.base != ZYDIS_REGISTER_RSP};
    if (operand->mem.base == ZYDIS_REGISTER_RIP)
        address.displacement += (int64_t)(instruction->address + instruction->info.length);
    return address;
}

void emit_bytes(struct translator *translator, const void *bytes, size_t length) {
    memcpy(translator->code_end, bytes, length);
    translator->code_end += length;
}

static void emit_32(struct translator *translator, int64_t value) {
    emit_bytes(translator, &(int32_t){(int32_t)value}, 4);
}

static uint8_t rex(int reg, int index, int base) {
    return REX_W | (reg >= 8 ? REX_R : 0) | (index >= 8 ? REX_X : 0) | (base >= 8 ? REX_B : 0);
}

static uint8_t fields(int top, int middle, int bottom) {
    return (uint8_t)(top << 6 | (middle & 7) << 3 | (bottom & 7));
}

/* Always with a SIB byte, which serves for every register. There, RSP means no index, and RBP may mean no base. */
void emit_memory(struct translator *translator, enum opcode opcode, int reg, struct address address) {
    bool has_base = address.base != NO_REGISTER, has_index = address.index != NO_REGISTER;
    bool is_short = has_base && address.displacement == (int8_t)address.displacement;
    if (address.is_32_bit) EMIT(translator, ADDRESS_SIZE_PREFIX);
    EMIT(translator, rex(reg, address.index, address.base), opcode, fields(is_short ? 1 : 2 * has_base, reg, RSP),
         fields(has_index && address.scale ? __builtin_ctz(address.scale) : 0, has_index ? address.index : RSP,
                has_base ? address.base : RBP));
    if (is_short)
        EMIT(translator, (uint8_t)address.displacement);
    else
        emit_32(translator, address.displacement);
}

void emit_slot(struct translator *translator, enum opcode opcode, int reg, const void *slot) {
    EMIT(translator, rex(reg, 0, 0), opcode, fields(0, reg, RBP));
    emit_32(translator, (const uint8_t *)slot - (translator->code_end + (opcode == STORE_CONSTANT ? 8 : 4)));
}

void emit_slot_constant(struct translator *translator, const void *slot, uint32_t value) {
    emit_slot(translator, STORE_CONSTANT, 0, slot);
    emit_32(translator, value);
}

void emit_move(struct translator *translator, int to, int from) {
    EMIT(translator, rex(to, 0, from), LOAD, fields(3, to, from));
}

void emit_constant(struct translator *translator, int reg, uint64_t value) {
    EMIT(translator, rex(0, 0, reg), (uint8_t)(0xb8 + (reg & 7)));
    emit_bytes(translator, &value, sizeof value);
}

void emit_address(struct translator *translator, int reg, struct address address) {
    if (address.base == NO_REGISTER && address.index == NO_REGISTER)
        emit_constant(translator, reg, (uint64_t)address.displacement);
    else
        emit_memory(translator, LEA, reg, address);
}

void emit_encoded(struct translator *translator, ZydisMnemonic mnemonic, ZydisEncoderOperand to,
                  ZydisEncoderOperand from) {
    ZydisEncoderRequest request = {ZYDIS_MACHINE_MODE_LONG_64, .mnemonic = mnemonic, .operand_count = 2,
                                   .operands = {to, from}};
    if (mnemonic == ZYDIS_MNEMONIC_VMOVDQU32) { /* Zydis wants its mask named */
        request.operands[1] = (ZydisEncoderOperand){ZYDIS_OPERAND_TYPE_REGISTER, .reg.value = ZYDIS_REGISTER_K0};
        request.operands[request.operand_count++] = from;
    }
    ZyanUSize length = ZYDIS_MAX_INSTRUCTION_LENGTH;
    if (ZYAN_SUCCESS(ZydisEncoderEncodeInstruction(&request, translator->code_end, &length)))
        translator->code_end += length;
    else
        counts_give_up("it has a masked or gathering instruction whose addresses cannot be logged");
}

void jump_link(uint8_t *end, const uint8_t *to) {
    memcpy(end - 4, &(int32_t){(int32_t)(to - end)}, 4);
}

static uint8_t *emit_distance(struct translator *translator, const uint8_t *to) {
    emit_32(translator, to ? to - (translator->code_end + 4) : 0);
    return translator->code_end;
}

uint8_t *emit_jump(struct translator *translator, const uint8_t *to) {
    EMIT(translator, 0xe9);
    return emit_distance(translator, to);
}

uint8_t *emit_jump_if(struct translator *translator, const struct decoded *jump, const uint8_t *to) {
    EMIT(translator, 0x0f, (uint8_t)(0x80 | (jump->info.opcode & 0xf)));
    return emit_distance(translator, to);
}

void emit_far_jump(struct translator *translator, const uint8_t *to) {
    EMIT(translator, INDIRECT, fields(0, INDIRECT_JUMP, RBP), 0, 0, 0, 0);
    emit_bytes(translator, &to, sizeof to);
}

uint8_t *emit_skip_if_rcx_is_zero(struct translator *translator) {
    EMIT(translator, JRCXZ, 0);
    return translator->code_end;
}

void skip_ends_here(const struct translator *translator, uint8_t *skip) {
    skip[-1] = (uint8_t)(translator->code_end - skip);
}
