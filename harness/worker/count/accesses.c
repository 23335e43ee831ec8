#include "harness/worker/count/emit.h"

static ZydisEncoderOperand named(ZydisRegister name) {
    return (ZydisEncoderOperand){ZYDIS_OPERAND_TYPE_REGISTER, .reg.value = name};
}

static void log_register(struct translator *translator, struct record *record, int reg) {
    emit_memory(translator, STORE, reg, address_in(record->log, 8L * record->words++));
}

static void log_address(struct translator *translator, struct record *record, struct address address) {
    bool is_register =
        address.base != NO_REGISTER && address.index == NO_REGISTER && !address.displacement && !address.is_32_bit;
    if (!is_register) emit_address(translator, record->spare, address);
    log_register(translator, record, is_register ? address.base : record->spare);
}

/* As one bit for each lane, from a mask register or from the signs of a vector's elements. */
static void log_mask(struct translator *translator, struct record *record, ZydisRegister mask,
                     const struct access *access) {
    ZydisMnemonic mnemonic = access->bytes == 8 ? ZYDIS_MNEMONIC_VMOVMSKPD : ZYDIS_MNEMONIC_VMOVMSKPS;
    if (ZydisRegisterGetClass(mask) == ZYDIS_REGCLASS_MASK)
        mnemonic = access->lanes > 16 ? ZYDIS_MNEMONIC_KMOVQ : ZYDIS_MNEMONIC_KMOVW;
    ZydisRegister first = mnemonic == ZYDIS_MNEMONIC_KMOVQ ? ZYDIS_REGISTER_RAX : ZYDIS_REGISTER_EAX;
    emit_encoded(translator, mnemonic, named(first + record->spare), named(mask));
    log_register(translator, record, record->spare);
}

static void log_gather(struct translator *translator, struct record *record, const struct decoded *instruction,
                       const ZydisDecodedOperand *operand, struct access *access) {
    bool is_evex = instruction->info.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX;
    access->kind = ACCESS_GATHER;
    access->bytes = (is_evex ? instruction->info.raw.evex.W : instruction->info.raw.vex.W) ? 8 : 4;
    access->index_bytes = instruction->info.opcode & 1 ? 8 : 4;
    access->lanes = instruction->info.avx.vector_length / 8 / (access->bytes == 8 ? 8 : access->index_bytes);
    access->scale = operand->mem.scale;
    log_mask(translator, record, is_evex ? instruction->info.avx.mask.reg : instruction->operands[2].reg.value, access);
    ZydisEncoderOperand place = {
        ZYDIS_OPERAND_TYPE_MEMORY,
        .mem = {ZYDIS_REGISTER_RAX + record->log, .displacement = 8L * record->words,
                .size = ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, operand->mem.index) / 8}};
    emit_encoded(translator, is_evex ? ZYDIS_MNEMONIC_VMOVDQU32 : ZYDIS_MNEMONIC_VMOVDQU, place,
                 named(operand->mem.index));
    record->words += GATHER_INDEX_WORDS;
}

/* Shuffles and their kin read the whole operand whatever the mask, as the classes "no fault suppression" tell. */
static bool mask_selects_memory(const struct decoded *instruction, const ZydisDecodedOperand *operand) {
    const ZydisDecodedOperand *result = &instruction->operands[0];
    if (instruction->info.avx.mask.reg <= ZYDIS_REGISTER_K0 || instruction->info.avx.broadcast.mode) return false;
    switch (instruction->info.meta.exception_class) {
    case ZYDIS_EXCEPTION_CLASS_E1NF:
    case ZYDIS_EXCEPTION_CLASS_E2NF:
    case ZYDIS_EXCEPTION_CLASS_E3NF:
    case ZYDIS_EXCEPTION_CLASS_E4NF:
    case ZYDIS_EXCEPTION_CLASS_E5NF:
    case ZYDIS_EXCEPTION_CLASS_E6NF:
    case ZYDIS_EXCEPTION_CLASS_E9NF:
    case ZYDIS_EXCEPTION_CLASS_E10NF:
    case ZYDIS_EXCEPTION_CLASS_E11NF: return false;
    default: break;
    }
    return operand->element_count <= result->element_count ||
           ZydisRegisterGetClass(result->reg.value) == ZYDIS_REGCLASS_MASK;
}

/* ZYDIS_REGISTER_NONE if all of the operand is accessed. */
static ZydisRegister mask_of(const struct decoded *instruction, const ZydisDecodedOperand *operand) {
    if (!operand->element_count || operand->element_count > 64 || operand->element_size < 8) return ZYDIS_REGISTER_NONE;
    switch (instruction->info.mnemonic) {
    case ZYDIS_MNEMONIC_VMASKMOVPS:
    case ZYDIS_MNEMONIC_VMASKMOVPD:
    case ZYDIS_MNEMONIC_VPMASKMOVD:
    case ZYDIS_MNEMONIC_VPMASKMOVQ: return instruction->operands[1].reg.value;
    default: return mask_selects_memory(instruction, operand) ? instruction->info.avx.mask.reg : ZYDIS_REGISTER_NONE;
    }
}

static bool packs_lanes(const struct decoded *instruction) {
    ZydisInstructionCategory category = instruction->info.meta.category;
    return category == ZYDIS_CATEGORY_COMPRESS || category == ZYDIS_CATEGORY_EXPAND;
}

bool is_repeated(const struct decoded *instruction) {
    return instruction->info.meta.category == ZYDIS_CATEGORY_STRINGOP &&
           (instruction->info.attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE));
}

/* A prefetch is a hint, and the model has no time in which it could help. */
static bool is_accessed(const struct decoded *instruction, const ZydisDecodedOperand *operand) {
    switch (instruction->info.meta.category) {
    case ZYDIS_CATEGORY_NOP:
    case ZYDIS_CATEGORY_WIDENOP:
    case ZYDIS_CATEGORY_PREFETCH:
    case ZYDIS_CATEGORY_PREFETCHWT1: return false;
    default:
        return operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
               (operand->mem.type == ZYDIS_MEMOP_TYPE_MEM || operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB);
    }
}

static void log_operand(struct translator *translator, struct record *record, const struct decoded *instruction,
                        const ZydisDecodedOperand *operand) {
    struct access *access = &record->block->items[record->block->count++];
    struct address address = address_of(instruction, operand);
    ZydisRegister mask = mask_of(instruction, operand);
    *access = (struct access){.bytes = operand->size >= 8 ? operand->size / 8 : 1};
    bool is_push = operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN && address.base == RSP &&
                   (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE);
    if (is_push) address.displacement = -(int64_t)access->bytes;
    log_address(translator, record, address);
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB) {
        log_gather(translator, record, instruction, operand, access);
    } else if (is_repeated(instruction)) {
        access->kind = ACCESS_STRING;
        record->words++;
    } else if (mask != ZYDIS_REGISTER_NONE) {
        *access = (struct access){packs_lanes(instruction) ? ACCESS_PACKED : ACCESS_MASKED,
                                  .bytes = operand->element_size / 8, .lanes = (uint8_t)operand->element_count};
        log_mask(translator, record, mask, access);
    }
    access->is_thread_local = operand->mem.segment == ZYDIS_REGISTER_FS;
    record->block->is_irregular |= access->kind != ACCESS_PLAIN || access->is_thread_local;
}

void log_accesses(struct translator *translator, struct record *record, const struct decoded *instruction) {
    if (instruction->info.meta.category == ZYDIS_CATEGORY_AMX_TILE) {
        events_are_inexact("the model does not follow the rows of AMX tiles");
        return;
    }
    for (size_t i = 0; i < instruction->info.operand_count; i++)
        if (is_accessed(instruction, &instruction->operands[i]))
            log_operand(translator, record, instruction, &instruction->operands[i]);
}

/* Such an instruction is a block of its own, so its accesses are the record's first. */
void log_string_ends(struct translator *translator, struct record *record, const struct decoded *instruction) {
    int64_t word = 0;
    for (size_t i = 0; i < instruction->info.operand_count; i++)
        if (is_accessed(instruction, &instruction->operands[i]))
            emit_memory(translator, STORE, register_number(instruction->operands[i].mem.base),
                        address_in(record->log, 8 * (word += 2)));
}
