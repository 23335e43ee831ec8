#include "harness/worker/count/emit.h"

#include <string.h>

/* The check of the log needs rcx. */
static const unsigned NEVER_BORROWED = 1U << RSP | 1U << RCX;
enum { MOST_ACCESSES_OF_INSTRUCTION = 3 };

static bool decode(struct decoded *instruction, uintptr_t address) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    instruction->address = address;
    return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes_at(address), ZYDIS_MAX_INSTRUCTION_LENGTH,
                                               &instruction->info, instruction->operands));
}

static bool is_branch(const struct decoded *instruction) {
    ZydisInstructionCategory category = instruction->info.meta.category;
    return category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR ||
           category == ZYDIS_CATEGORY_CALL || category == ZYDIS_CATEGORY_RET || category == ZYDIS_CATEGORY_SYSCALL;
}

/* Far branches, transactions and interrupts pass control in ways that the copy cannot follow. */
static bool can_be_copied(const struct decoded *instruction) {
    const ZydisDecodedInstruction *info = &instruction->info;
    if (info->meta.category == ZYDIS_CATEGORY_INTERRUPT || info->mnemonic == ZYDIS_MNEMONIC_UD2) return false;
    if ((info->attributes & ZYDIS_ATTRIB_IS_RELATIVE) && info->address_width != 64 && !branch_target(instruction))
        return false;
    if (!is_branch(instruction)) return true;
    return info->mnemonic == ZYDIS_MNEMONIC_SYSCALL ||
           ((info->meta.branch_type == ZYDIS_BRANCH_TYPE_SHORT || info->meta.branch_type == ZYDIS_BRANCH_TYPE_NEAR) &&
            info->meta.isa_ext != ZYDIS_ISA_EXT_RTM && !(info->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_GS));
}

static unsigned register_bit(ZydisRegister name) {
    return register_number(name) == NO_REGISTER ? 0 : 1U << register_number(name);
}

static unsigned registers_used(const struct decoded *instruction) {
    unsigned used = 0;
    for (size_t i = 0; i < instruction->info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) used |= register_bit(operand->reg.value);
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            used |= register_bit(operand->mem.base) | register_bit(operand->mem.index);
    }
    return used;
}

struct extent {
    unsigned bytes, instructions, used_registers;
};

/* A block also ends where it would leave fewer than two registers to borrow. */
static struct extent find_extent(uintptr_t address) {
    struct extent extent = {.used_registers = NEVER_BORROWED};
    struct decoded next;
    while (extent.instructions < MOST_BLOCK_INSTRUCTIONS && decode(&next, address + extent.bytes) &&
           can_be_copied(&next)) {
        unsigned used = extent.used_registers | registers_used(&next);
        if (__builtin_popcount(used) > REGISTERS - 2 || (is_repeated(&next) && extent.instructions)) break;
        extent = (struct extent){extent.bytes + next.info.length, extent.instructions + 1, used};
        if (is_branch(&next) || is_repeated(&next)) break;
    }
    return extent;
}

/* The bit that adds 8 to a base register. It means nothing in an operand that is relative to the instruction. */
static bool extends_base(const ZydisDecodedInstruction *info) {
    switch (info->encoding) {
    case ZYDIS_INSTRUCTION_ENCODING_VEX: return !info->raw.vex.B;
    case ZYDIS_INSTRUCTION_ENCODING_XOP: return !info->raw.xop.B;
    case ZYDIS_INSTRUCTION_ENCODING_EVEX: return !info->raw.evex.B;
    default: return (info->attributes & ZYDIS_ATTRIB_HAS_REX) && info->raw.rex.B;
    }
}

/* An operand that is out of the copy's reach gets its address from a register, in an encoding of the same length. */
static void copy_far_operand(struct translator *translator, const struct decoded *instruction, uintptr_t address) {
    const ZydisDecodedInstruction *info = &instruction->info;
    unsigned usable = (0xffU & ~(1U << RSP)) << (extends_base(info) ? 8 : 0);
    int base = __builtin_ctz(usable & ~registers_used(instruction));
    emit_slot(translator, STORE, base, &translator->spilled[2]);
    emit_constant(translator, base, address);
    uint8_t *copy = translator->code_end;
    emit_bytes(translator, bytes_at(instruction->address), info->length);
    copy[info->raw.modrm.offset] = (uint8_t)(2 << 6 | info->raw.modrm.reg << 3 | (base & 7));
    memset(copy + info->raw.disp.offset, 0, 4);
    emit_slot(translator, LOAD, base, &translator->spilled[2]);
}

static void copy_instruction(struct translator *translator, const struct decoded *instruction) {
    const ZydisDecodedInstruction *info = &instruction->info;
    bool is_relative = info->attributes & ZYDIS_ATTRIB_IS_RELATIVE;
    uint8_t *copy = translator->code_end;
    int64_t distance = info->raw.disp.value + (int64_t)(instruction->address - (uintptr_t)copy);
    if (is_relative && distance != (int32_t)distance) {
        copy_far_operand(translator, instruction,
                         instruction->address + info->length + (uintptr_t)info->raw.disp.value);
        return;
    }
    emit_bytes(translator, bytes_at(instruction->address), info->length);
    if (is_relative) memcpy(copy + info->raw.disp.offset, &(int32_t){(int32_t)distance}, 4);
}

/* Adds the iterations after the first to the block's repeats: rcx before, plus the complement of rcx after. */
static void copy_repeated(struct translator *translator, struct block *block, struct record *record,
                          const struct decoded *instruction) {
    uint8_t *skip = emit_skip_if_rcx_is_zero(translator);
    emit_slot(translator, LOAD, record->spare, &block->repeats);
    emit_memory(translator, LEA, record->spare, address_sum(record->spare, RCX, 1));
    copy_instruction(translator, instruction);
    EMIT(translator, 0x48, 0xf7, 0xd1); /* not rcx */
    emit_memory(translator, LEA, record->spare, address_sum(record->spare, RCX, 1));
    EMIT(translator, 0x48, 0xf7, 0xd1);
    emit_slot(translator, STORE, record->spare, &block->repeats);
    skip_ends_here(translator, skip);
    if (model_is_wanted()) log_string_ends(translator, record, instruction);
}

static void return_registers(struct translator *translator, const struct record *record) {
    emit_slot(translator, LOAD, record->spare, &translator->spilled[1]);
    if (!model_is_wanted()) return;
    emit_slot(translator, STORE, record->log, &translator->log_end);
    emit_slot(translator, LOAD, record->log, &translator->spilled[0]);
}

/* Both set block->copy, and return the place from which the block can run again while it holds the borrowed registers.
 */
static const uint8_t *begin_without_record(struct translator *translator, struct block *block,
                                           const struct record *record) {
    block->copy = translator->code_end;
    emit_slot(translator, STORE, record->spare, &translator->spilled[1]);
    return translator->code_end;
}

static const uint8_t *begin_record(struct translator *translator, struct block *block, const struct record *record) {
    const uint8_t *when_full = translator->code_end;
    emit_move(translator, RCX, record->spare);
    return_registers(translator, record);
    emit_exit(translator, (struct exit){.reason = EXIT_LOG_FULL});
    begin_without_record(translator, block, record);
    emit_slot(translator, STORE, record->log, &translator->spilled[0]);
    emit_slot(translator, LOAD, record->log, &translator->log_end);
    const uint8_t *again = translator->code_end;
    emit_move(translator, record->spare, RCX);
    emit_move(translator, RCX, record->log);
    EMIT(translator, 0x0f, 0xc9, 0x0f, 0xb6, 0xcd); /* bswap ecx; movzx ecx, ch: the address's third byte */
    EMIT(translator, JRCXZ, (uint8_t)(when_full - (translator->code_end + 2)));
    emit_move(translator, RCX, record->spare);
    emit_memory(translator, STORE_CONSTANT, 0, address_in(record->log, 0));
    emit_bytes(translator, &(uint32_t){(uint32_t)((uint8_t *)&block->model - translator->data)}, 4);
    return again;
}

static void count_execution(struct translator *translator, struct block *block, int spare) {
    emit_slot(translator, LOAD, spare, &block->executions);
    emit_memory(translator, LEA, spare, address_in(spare, 1));
    emit_slot(translator, STORE, spare, &block->executions);
}

static enum block_ending ending_of(const struct decoded *last) {
    ZydisInstructionCategory category = last->info.meta.category;
    if (category == ZYDIS_CATEGORY_COND_BR) return ENDS_CONDITIONALLY;
    bool may_be_indirect = category == ZYDIS_CATEGORY_UNCOND_BR || category == ZYDIS_CATEGORY_CALL;
    return may_be_indirect && !branch_target(last) ? ENDS_INDIRECTLY : ENDS_PREDICTABLY;
}

static void copy_counted(struct translator *translator, struct block *block, unsigned used_registers) {
    int log = __builtin_ctz(~used_registers);
    struct record record = {log, __builtin_ctz(~(used_registers | 1U << log)), .words = 1,
                            .block = &block->model.accesses};
    struct target next = block->start;
    struct decoded instruction = {0};
    const uint8_t *again = (model_is_wanted() ? begin_record : begin_without_record)(translator, block, &record);
    count_execution(translator, block, record.spare);
    for (unsigned i = 0; i < block->instructions; i++, next.address += instruction.info.length) {
        decode(&instruction, next.address);
        if (model_is_wanted()) log_accesses(translator, &record, &instruction);
        if (is_repeated(&instruction))
            copy_repeated(translator, block, &record, &instruction);
        else if (!is_branch(&instruction))
            copy_instruction(translator, &instruction);
    }
    block->model.start = block->start.address;
    block->model.record_words = record.words;
    block->model.end = next.address;
    block->model.ending = ending_of(&instruction);
    if (model_is_wanted()) emit_memory(translator, LEA, log, address_in(log, 8L * record.words));
    bool loops = branch_tests_flags(&instruction) && branch_target(&instruction) == block->start.address;
    if (loops) emit_jump_if(translator, &instruction, again);
    return_registers(translator, &record);
    if (is_branch(&instruction) && !loops)
        emit_branch(translator, &instruction, next.for_kernel);
    else
        emit_jump_to(translator, next);
}

static void copy_uncounted(struct translator *translator, struct block *block) {
    struct target next = block->start;
    struct decoded instruction;
    block->copy = translator->code_end;
    for (unsigned i = 0; i < block->instructions; i++, next.address += instruction.info.length) {
        decode(&instruction, next.address);
        if (is_branch(&instruction)) {
            emit_branch(translator, &instruction, next.for_kernel);
            return;
        }
        copy_instruction(translator, &instruction);
    }
    emit_jump_to(translator, next);
}

static struct block *add_block(struct translator *translator, struct target start, const struct library *library) {
    struct extent extent = find_extent(start.address);
    if (!extent.instructions) {
        counts_give_up("it executes an instruction that cannot be decoded or followed, such as a far jump or a trap");
        return NULL;
    }
    size_t most_accesses = (size_t)extent.instructions * MOST_ACCESSES_OF_INSTRUCTION;
    struct block *block = translator_allocate(translator, sizeof *block);
    block->model.accesses.items = translator_allocate(translator, most_accesses * sizeof(struct access));
    block->start = start;
    block->library = library;
    block->bytes = extent.bytes;
    block->instructions = extent.instructions;
    block->original = memcpy(translator_allocate(translator, extent.bytes), bytes_at(start.address), extent.bytes);
    block->older = translator->newest;
    translator->newest = block;
    if (library_is_counted(library, start.for_kernel))
        copy_counted(translator, block, extent.used_registers);
    else
        copy_uncounted(translator, block);
    return block;
}

static bool has_room(const struct translator *translator) {
    return translator->data_used + MOST_BLOCK_BYTES < sizeof translator->data &&
           translator->code_end + MOST_BLOCK_BYTES < translator->code + sizeof translator->code;
}

const uint8_t *translate(struct translator *translator, struct target target) {
    if (!has_room(translator)) {
        counts_give_up("it executes more code than there is room to copy");
        return bytes_at(target.address);
    }
    const struct library *library = library_enter(&target);
    struct block **bucket = &translator->buckets[target.address % BLOCK_BUCKETS], *block = *bucket;
    while (block && (block->start.address != target.address || block->start.for_kernel != target.for_kernel))
        block = block->next_in_bucket;
    if (!block && (block = add_block(translator, target, library))) {
        block->next_in_bucket = *bucket;
        *bucket = block;
    }
    return block ? block->copy : bytes_at(target.address);
}
