#include "harness/code/step.h"

#ifdef __x86_64__

#include <Zydis/Zydis.h>

static ZydisDecoder decoder(void) {
    ZydisDecoder made;
    ZydisDecoderInit(&made, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return made;
}

static void begin(struct code_step *step, const ZydisDecodedInstruction *raw, uint64_t address) {
    *step = (struct code_step){.address = address, .length = raw->length};
    if (!(raw->attributes & ZYDIS_ATTRIB_HAS_MODRM) || raw->raw.modrm.mod != 0 || raw->raw.modrm.rm != 5) return;
    step->distance_at = raw->raw.disp.offset;
    step->target = address + raw->length + (uint64_t)raw->raw.disp.value;
}

bool step_skim(struct code_step *step, const uint8_t *bytes, size_t available, uint64_t address) {
    ZydisDecoder minimal = decoder();
    ZydisDecodedInstruction raw;
    if (!available || ZYAN_FAILED(ZydisDecoderDecodeInstruction(&minimal, NULL, bytes, available, &raw))) return false;
    begin(step, &raw, address);
    return true;
}

static int16_t number_of(ZydisRegister name) {
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return (int16_t)(whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15 ? (int)(whole - ZYDIS_REGISTER_RAX)
                                                                                : NO_REGISTER);
}

static struct step_operand operand_of(const ZydisDecodedOperand *raw) {
    struct step_operand operand = {.number = NO_REGISTER, .bits = raw->size < 64 ? raw->size : 64};
    if (raw->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return (struct step_operand){raw->imm.value.s, NO_REGISTER, 64, true};
    if (raw->type == ZYDIS_OPERAND_TYPE_REGISTER &&
        (raw->reg.value < ZYDIS_REGISTER_AH || raw->reg.value > ZYDIS_REGISTER_BH))
        operand.number = number_of(raw->reg.value);
    return operand;
}

static uint16_t bit_of(int number) {
    return number == NO_REGISTER ? 0 : (uint16_t)(1U << number);
}

/* Those that take the number of a bit may touch any byte. Those that save state or load tiles have no fixed size. */
static bool is_unbounded(const ZydisDecodedInstruction *raw, const ZydisDecodedOperand *operand) {
    ZydisInstructionCategory category = raw->meta.category;
    return operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN &&
           (operand->mem.type != ZYDIS_MEMOP_TYPE_MEM || !operand->size || raw->address_width != 64 ||
            (category == ZYDIS_CATEGORY_BITBYTE && raw->operand_count_visible > 1) ||
            category == ZYDIS_CATEGORY_XSAVE || category == ZYDIS_CATEGORY_XSAVEOPT ||
            category == ZYDIS_CATEGORY_AMX_TILE);
}

static void note_memory(struct code_step *step, const ZydisDecodedInstruction *raw,
                        const ZydisDecodedOperand *operand) {
    int16_t base = number_of(operand->mem.base), index = number_of(operand->mem.index);
    step->stores |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) && base != RSP;
    if (operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN) {
        step->reads |= bit_of(base) | bit_of(index);
        return;
    }
    bool is_address = operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN;
    step->memory = (struct memory_operand){
        operand->mem.disp.value,   is_address ? 0 : (operand->size + 7U) / 8, base, index, operand->mem.scale,
        is_unbounded(raw, operand)};
}

static void note_operand(struct code_step *step, const ZydisDecodedInstruction *raw,
                         const ZydisDecodedOperand *operand) {
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) note_memory(step, raw, operand);
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative) {
        step->is_direct = true;
        step->target = step->address + raw->length + operand->imm.value.u;
    }
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER) return;
    uint16_t bit = bit_of(number_of(operand->reg.value));
    bool writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    /* What a conditional or a partial write leaves of the register is as good as read. */
    bool keeps = (operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE) ||
                 (writes && (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) && operand->size < 32);
    if (writes) step->writes |= bit;
    if (keeps || ((operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) && operand->size == 64)) step->reads |= bit;
    step->writes_flags |= writes && ZydisRegisterGetClass(operand->reg.value) == ZYDIS_REGCLASS_FLAGS;
}

/* Jumps and moves have their condition in the low bits of the opcode. */
static enum condition condition_of(const ZydisDecodedInstruction *raw) {
    static const enum condition conditions[16] = {
        [2] = IF_BELOW, IF_NOT_BELOW,   IF_EQUAL,    IF_UNEQUAL,     IF_NOT_ABOVE,
        IF_ABOVE,       [12] = IF_LESS, IF_NOT_LESS, IF_NOT_GREATER, IF_GREATER,
    };
    unsigned row = raw->opcode >> 4;
    return row == 0x4 || row == 0x7 || row == 0x8 ? conditions[raw->opcode & 15] : IF_UNKNOWN;
}

static enum action with_constant(struct code_step *step, enum action action, int64_t constant) {
    step->from = (struct step_operand){constant, NO_REGISTER, 64, true};
    return action;
}

static enum action multiplication(struct code_step *step, struct step_operand from, int64_t factor) {
    step->from = from;
    step->factor = factor;
    return ACTION_MULTIPLY;
}

/* Of an instruction whose first operand is a general register. */
static enum action arithmetic_of(struct code_step *step, const ZydisDecodedInstruction *raw,
                                 const ZydisDecodedOperand *operands) {
    bool is_with_itself = step->to.number == step->from.number;
    bool is_by_constant = step->from.is_constant && (uint64_t)step->from.constant < step->to.bits;
    switch (raw->mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVZX: return ACTION_MOVE;
    case ZYDIS_MNEMONIC_MOVSX:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_CDQE: return ACTION_EXTEND_SIGN;
    case ZYDIS_MNEMONIC_LEA: return raw->address_width == 64 ? ACTION_ADDRESS : ACTION_OTHER;
    case ZYDIS_MNEMONIC_ADD: return ACTION_ADD;
    case ZYDIS_MNEMONIC_INC: return with_constant(step, ACTION_ADD, 1);
    case ZYDIS_MNEMONIC_DEC: return with_constant(step, ACTION_ADD, -1);
    case ZYDIS_MNEMONIC_SUB: return ACTION_SUBTRACT;
    case ZYDIS_MNEMONIC_AND: return ACTION_AND;
    case ZYDIS_MNEMONIC_XOR: return is_with_itself ? with_constant(step, ACTION_MOVE, 0) : ACTION_OTHER;
    case ZYDIS_MNEMONIC_CMP: return ACTION_COMPARE;
    case ZYDIS_MNEMONIC_TEST: return is_with_itself ? with_constant(step, ACTION_COMPARE, 0) : ACTION_OTHER;
    case ZYDIS_MNEMONIC_SHR: return is_by_constant ? ACTION_SHIFT_RIGHT : ACTION_OTHER;
    case ZYDIS_MNEMONIC_NEG: return multiplication(step, step->to, -1);
    case ZYDIS_MNEMONIC_SHL:
        return is_by_constant && step->from.constant < 31 ? multiplication(step, step->to, 1 << step->from.constant)
                                                          : ACTION_OTHER;
    case ZYDIS_MNEMONIC_IMUL:
        return raw->operand_count_visible == 3 ? multiplication(step, step->from, operands[2].imm.value.s)
                                               : ACTION_OTHER;
    default: return raw->meta.category == ZYDIS_CATEGORY_CMOV ? ACTION_SELECT : ACTION_OTHER;
    }
}

static enum action action_of(struct code_step *step, const ZydisDecodedInstruction *raw,
                             const ZydisDecodedOperand *operands) {
    ZydisInstructionCategory category = raw->meta.category;
    if (raw->mnemonic == ZYDIS_MNEMONIC_NOP) return ACTION_NOTHING;
    if (raw->mnemonic == ZYDIS_MNEMONIC_UD2 || raw->mnemonic == ZYDIS_MNEMONIC_HLT) return ACTION_TRAP;
    if (category == ZYDIS_CATEGORY_CALL || category == ZYDIS_CATEGORY_SYSCALL) return ACTION_CALL;
    if (category == ZYDIS_CATEGORY_RET) return ACTION_RETURN;
    if (raw->mnemonic == ZYDIS_MNEMONIC_JMP) return ACTION_JUMP;
    if (step->is_direct) return ACTION_BRANCH;
    return step->to.number == NO_REGISTER ? ACTION_OTHER : arithmetic_of(step, raw, operands);
}

bool step_decode(struct code_step *step, const uint8_t *bytes, size_t available, uint64_t address) {
    static const struct step_operand none = {.number = NO_REGISTER, .bits = 64};
    ZydisDecoder full = decoder();
    ZydisDecodedInstruction raw;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (!available || ZYAN_FAILED(ZydisDecoderDecodeFull(&full, bytes, available, &raw, operands))) return false;
    begin(step, &raw, address);
    step->mnemonic = ZydisMnemonicGetString(raw.mnemonic);
    step->memory = (struct memory_operand){.base = NO_REGISTER, .index = NO_REGISTER};
    for (size_t i = 0; i < raw.operand_count && raw.mnemonic != ZYDIS_MNEMONIC_NOP; i++)
        note_operand(step, &raw, &operands[i]);
    step->to = raw.operand_count > 0 ? operand_of(&operands[0]) : none;
    step->from = raw.operand_count > 1 ? operand_of(&operands[1]) : none;
    step->condition = condition_of(&raw);
    step->action = action_of(step, &raw, operands);
    return true;
}

#else

bool step_decode(struct code_step *step, const uint8_t *bytes, size_t available, uint64_t address) {
    (void)step, (void)bytes, (void)available, (void)address;
    return false;
}

bool step_skim(struct code_step *step, const uint8_t *bytes, size_t available, uint64_t address) {
    return step_decode(step, bytes, available, address);
}

#endif
