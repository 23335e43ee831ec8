/* A direct branch first leads to an exit, and is linked to its target's copy when it is first taken.
 *
 * An indirect branch spills rax and rcx, and jumps by a table of its target's low bits to a chain of tests. Each test
 * leads to one target's copy, and the chain ends with an exit. */
#include "harness/worker/count/emit.h"

enum { FS_PREFIX = 0x64 };

uintptr_t branch_target(const struct decoded *branch) {
    const ZydisDecodedOperand *operand = &branch->operands[0];
    bool is_direct =
        branch->info.operand_count && operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative;
    return is_direct ? branch->address + branch->info.length + operand->imm.value.u : 0;
}

bool branch_tests_flags(const struct decoded *branch) {
    return branch->info.meta.category == ZYDIS_CATEGORY_COND_BR && (branch->info.opcode & 0xf0) != 0xe0;
}

static struct exit *emit_new_exit(struct translator *translator, struct exit exit) {
    struct exit *kept = translator_allocate(translator, sizeof *kept);
    *kept = exit;
    emit_slot_constant(translator, &translator->exit, (uint32_t)((uint8_t *)kept - translator->data));
    emit_jump(translator, translator->leave);
    return kept;
}

void emit_exit(struct translator *translator, struct exit exit) {
    struct exit *kept = emit_new_exit(translator, exit);
    if (!kept->place) kept->place = translator->code_end;
}

static void emit_link(struct translator *translator, uint8_t *jump, struct target target) {
    jump_link(jump, translator->code_end);
    emit_exit(translator, (struct exit){EXIT_TO_LINK, target, jump});
}

void emit_jump_to(struct translator *translator, struct target target) {
    emit_link(translator, emit_jump(translator, NULL), target);
}

static void emit_conditional(struct translator *translator, const struct decoded *branch, struct target next) {
    uint8_t *taken = NULL, *not_taken = NULL;
    if (branch_tests_flags(branch)) {
        taken = emit_jump_if(translator, branch, NULL);
        not_taken = emit_jump(translator, NULL);
    } else { /* jrcxz and loop have only a short form */
        emit_bytes(translator, bytes_at(branch->address), branch->info.length - 1U);
        EMIT(translator, JUMP_LENGTH);
        not_taken = emit_jump(translator, NULL);
        taken = emit_jump(translator, NULL);
    }
    emit_link(translator, taken, (struct target){branch_target(branch), next.for_kernel});
    emit_link(translator, not_taken, next);
}

static void emit_push(struct translator *translator, uintptr_t return_address) {
    uintptr_t *slot = translator_allocate(translator, sizeof *slot);
    *slot = return_address;
    emit_slot(translator, INDIRECT, INDIRECT_PUSH, slot);
}

static void emit_target_into_rax(struct translator *translator, const struct decoded *branch) {
    const ZydisDecodedOperand *operand = &branch->operands[0];
    if (branch->info.meta.category == ZYDIS_CATEGORY_RET) {
        int64_t popped = operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? operand->imm.value.s : 0;
        emit_memory(translator, LOAD, RAX, address_in(RSP, 0));
        emit_memory(translator, LEA, RSP, address_in(RSP, 8 + popped));
    } else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        emit_move(translator, RAX, register_number(operand->reg.value));
    } else {
        emit_address(translator, RAX, address_of(branch, operand));
        if (operand->mem.segment == ZYDIS_REGISTER_FS) EMIT(translator, FS_PREFIX);
        emit_memory(translator, LOAD, RAX, address_in(RAX, 0));
    }
}

static void emit_indirect(struct translator *translator, const struct decoded *branch, struct target next) {
    emit_slot(translator, STORE, RAX, &translator->spilled[0]);
    emit_slot(translator, STORE, RCX, &translator->spilled[1]);
    emit_target_into_rax(translator, branch);
    if (branch->info.meta.category == ZYDIS_CATEGORY_CALL) emit_push(translator, next.address);
    emit_slot(translator, STORE, RAX, &translator->indirect_target);
    EMIT(translator, 0x0f, 0xb7, 0xc8); /* movzx ecx, ax */
    emit_slot(translator, LEA, RAX, translator->indirect[next.for_kernel]);
    EMIT(translator, 0x8b, 0x0c, 0x88); /* mov ecx, [rax + 4 * rcx] */
    emit_slot(translator, LEA, RAX, translator->indirect_code[next.for_kernel]);
    emit_memory(translator, LEA, RCX, address_sum(RAX, RCX, 1));
    emit_slot(translator, LOAD, RAX, &translator->indirect_target);
    EMIT(translator, 0xff, 0xe1); /* jmp rcx */
}

void link_indirect(struct translator *translator, struct target target, const uint8_t *copy) {
    uint32_t *slot = &translator->indirect[target.for_kernel][target.address % INDIRECT_SLOTS];
    const uint8_t *origin = translator->indirect_code[target.for_kernel], *next_test = origin + *slot;
    *slot = (uint32_t)(translator->code_end - origin);
    emit_constant(translator, RCX, -target.address);
    emit_memory(translator, LEA, RCX, address_sum(RAX, RCX, 1));
    uint8_t *found = emit_skip_if_rcx_is_zero(translator);
    emit_jump(translator, next_test);
    skip_ends_here(translator, found);
    emit_slot(translator, LOAD, RAX, &translator->spilled[0]);
    emit_slot(translator, LOAD, RCX, &translator->spilled[1]);
    emit_jump(translator, copy);
}

void emit_branch(struct translator *translator, const struct decoded *branch, bool for_kernel) {
    struct target next = {branch->address + branch->info.length, for_kernel};
    if (branch->info.mnemonic == ZYDIS_MNEMONIC_SYSCALL) {
        emit_exit(translator, (struct exit){EXIT_SYSTEM_CALL, .target = next});
        emit_bytes(translator, bytes_at(branch->address), branch->info.length);
        emit_jump_to(translator, next);
    } else if (branch->info.meta.category == ZYDIS_CATEGORY_COND_BR) {
        emit_conditional(translator, branch, next);
    } else if (branch_target(branch)) {
        if (branch->info.meta.category == ZYDIS_CATEGORY_CALL) emit_push(translator, next.address);
        emit_jump_to(translator, (struct target){branch_target(branch), for_kernel});
    } else {
        emit_indirect(translator, branch, next);
    }
}
