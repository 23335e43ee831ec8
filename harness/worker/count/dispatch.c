/* The way from a copy into the translator and back. */
#include "harness/worker/count/emit.h"

#include <errno.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* As count_switch leaves them on the translator's stack. */
struct saved_registers {
    uint64_t r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax, rbx, flags, return_address;
    struct translator *translator;
    uint8_t *vector_state;
};

#define HIDDEN __attribute__((visibility("hidden")))
HIDDEN void count_switch(void);
HIDDEN void count_dispatch(const struct saved_registers *registers);
/* Calls code(context) at a fixed place in a page of the stack, which the environment's size would otherwise decide. */
HIDDEN void count_enter(void *context, const uint8_t *code);
HIDDEN extern const uint8_t count_return[];

/* The mask 0xe7 stands for the x87, SSE, AVX and AVX-512 registers. */
__asm__(".pushsection .text\n"
        "count_switch:\n"
        "    pushfq\n"
        "    .irp reg, rbx, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n"
        "    push %\\reg\n"
        "    .endr\n"
        "    cld\n"
        "    mov 104(%rsp), %rbx\n"
        "    mov $0xe7, %eax\n"
        "    xor %edx, %edx\n"
        "    xsave64 (%rbx)\n"
        "    mov %rsp, %rdi\n"
        "    call count_dispatch\n"
        "    mov $0xe7, %eax\n"
        "    xor %edx, %edx\n"
        "    xrstor64 (%rbx)\n"
        "    .irp reg, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax, rbx\n"
        "    pop %\\reg\n"
        "    .endr\n"
        "    popfq\n"
        "    ret\n"
        "count_enter:\n"
        "    push %rbp\n"
        "    mov %rsp, %rbp\n"
        "    and $-4096, %rsp\n"
        "    call *%rsi\n"
        "count_return:\n"
        "    leave\n"
        "    ret\n"
        ".popsection\n");

static bool has_returned;

void dispatch_prepare(struct translator *translator) {
    const void **vector_state = translator_allocate(translator, sizeof *vector_state);
    *vector_state = translator->vector_state;
    translator->self = translator;
    translator->switch_routine = count_switch;
    translator->leave = translator->code_end;
    emit_slot(translator, STORE, RSP, &translator->stack_pointer);
    emit_slot(translator, LEA, RSP, translator->stack + sizeof translator->stack);
    emit_slot(translator, INDIRECT, INDIRECT_PUSH, vector_state);
    emit_slot(translator, INDIRECT, INDIRECT_PUSH, &translator->self);
    emit_slot(translator, INDIRECT, INDIRECT_CALL, &translator->switch_routine);
    emit_slot(translator, LOAD, RSP, &translator->stack_pointer);
    emit_slot(translator, INDIRECT, INDIRECT_JUMP, &translator->resume);
    /* An empty slot of the table of indirect branches leads here. */
    for (int for_kernel = 0; for_kernel < 2; for_kernel++) {
        translator->indirect_code[for_kernel] = translator->code_end;
        emit_slot(translator, LOAD, RAX, &translator->spilled[0]);
        emit_slot(translator, LOAD, RCX, &translator->spilled[1]);
        emit_exit(translator, (struct exit){EXIT_INDIRECT, .target.for_kernel = for_kernel});
    }
}

bool dispatch_call(struct translator *translator, void (*call)(void *), void *context) {
    has_returned = false;
    translator->model.caches.thread_pointer = (uintptr_t)__builtin_thread_pointer();
    count_enter(context, translate(translator, (struct target){.address = (uintptr_t)call}));
    return has_returned;
}

void dispatch_read_log(struct translator *translator) {
    const uint64_t *end = __atomic_load_n(&translator->log_end, __ATOMIC_ACQUIRE);
    model_read(&translator->model, translator->data, translator->log_read, end);
    translator->log_read = end;
}

static const uint8_t *follow(struct translator *translator, const struct exit *exit) {
    struct target target = exit->target;
    if (exit->reason == EXIT_INDIRECT) target.address = translator->indirect_target;
    if (target.address == (uintptr_t)count_return) {
        has_returned = true;
        return count_return;
    }
    const uint8_t *copy = translate(translator, target);
    if (copy == bytes_at(target.address)) return copy;
    if (exit->reason == EXIT_INDIRECT)
        link_indirect(translator, target, copy);
    else
        jump_link(exit->place, copy);
    return copy;
}

/* Emits the system call anew, with a way for the new thread into a translator of its own. NULL if there is none. */
static const uint8_t *start_thread(struct translator *translator, struct target next) {
    const uint8_t *in_parent = translate(translator, next);
    struct translator *child = in_parent == bytes_at(next.address) ? NULL : translator_new();
    if (!child) return NULL;
    const uint8_t *start = translator->code_end;
    EMIT(translator, 0x0f, 0x05);
    emit_move(translator, RCX, RAX); /* which the system call has overwritten anyway */
    uint8_t *is_child = emit_skip_if_rcx_is_zero(translator);
    emit_jump(translator, in_parent);
    skip_ends_here(translator, is_child);
    emit_far_jump(translator, translate(child, next));
    return start;
}

static bool starts_thread(const struct saved_registers *registers) {
    if (registers->rax == SYS_clone3) return *(const uint64_t *)bytes_at(registers->rdi) & CLONE_THREAD;
    return registers->rax == SYS_clone && (registers->rdi & CLONE_THREAD);
}

/* Why work would go uncounted after this system call, or NULL. */
static const char *escape_by(const struct saved_registers *registers) {
    switch (registers->rax) {
    case SYS_clone:
    case SYS_clone3:
    case SYS_fork:
    case SYS_vfork:
    case SYS_execve:
    case SYS_execveat: return "it starts another process";
    case SYS_kill:
    case SYS_tkill:
    case SYS_tgkill:
    case SYS_rt_sigaction:
    case SYS_rt_sigqueueinfo:
    case SYS_rt_tgsigqueueinfo:
    case SYS_alarm:
    case SYS_setitimer:
    case SYS_timer_settime: return "it uses signals, whose handlers cannot be counted";
    case SYS_mmap:
    case SYS_mprotect:
    case SYS_pkey_mprotect: return registers->rdx & PROT_EXEC ? "it loads or generates code in every call" : NULL;
    default: return NULL;
    }
}

static const uint8_t *call_system(struct translator *translator, const struct exit *exit,
                                  const struct saved_registers *registers) {
    const uint8_t *original = bytes_at(exit->target.address - 2);
    translator->system_calls += exit->target.for_kernel;
    if (starts_thread(registers)) {
        const uint8_t *start = start_thread(translator, exit->target);
        return start ? start : original;
    }
    if (!escape_by(registers)) return exit->place;
    counts_give_up(escape_by(registers));
    return original;
}

void count_dispatch(const struct saved_registers *registers) {
    struct translator *translator = registers->translator;
    const struct exit *exit = (const void *)(translator->data + translator->exit);
    int kernels_errno = errno;
    translator_lock(translator);
    translator->model.caches.thread_pointer = (uintptr_t)__builtin_thread_pointer();
    if (exit->reason == EXIT_LOG_FULL) {
        dispatch_read_log(translator);
        translator->log_read = translator->log_end = translator->log;
        translator->resume = exit->place;
    } else if (exit->reason == EXIT_SYSTEM_CALL) {
        translator->resume = call_system(translator, exit, registers);
    } else {
        translator->resume = follow(translator, exit);
    }
    translator_unlock(translator);
    errno = kernels_errno;
}
