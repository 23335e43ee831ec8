/* bench-count.so counts a call by running a copy of its code. Each basic block is copied when it is first reached, with
 * instructions added that count it and log the addresses which it accesses. A model of the machine reads the log.
 *
 * The copy leaves flags and stack alone, and pushes the original's return addresses, so the program cannot tell that
 * it is a copy. It can therefore go on in the original at the start of any block, which is how counting gives up.
 *
 * Each thread has a translator of its own. Its functions run in the middle of the kernel's code, even of malloc(), so
 * they take no lock of the C library and allocate only with mmap(). */
#pragma once

#include "harness/worker/count/model.h"

#include <Zydis/Zydis.h>
#include <stdatomic.h>

/* Code is counted or not by its library, and in the C library by who called it. */
enum library_role {
    LIBRARY_OF_KERNEL,
    LIBRARY_OF_HARNESS, /* not counted, and neither is what it calls in a shared one */
    LIBRARY_GLUE,       /* not counted, but all that it calls is */
    LIBRARY_SHARED,     /* counted if it works for the kernel */
    LIBRARY_UNSEEN,     /* never counted; what it calls is, if it works for the kernel */
};

struct library {
    const char *path;
    uintptr_t base, start, end;
    enum library_role role;
};

/* An address of the original code, and for whom the code that leads there works. */
struct target {
    uintptr_t address;
    bool for_kernel;
};

struct block {
    uint64_t executions, repeats; /* the copy adds to these */
    uint64_t reported_executions, reported_repeats;
    struct target start;
    const struct library *library;
    unsigned bytes, instructions;
    const uint8_t *original; /* its bytes as they were when it was copied */
    uint8_t *copy;
    struct block *next_in_bucket, *older;
    struct modelled_block model;
};

/* A place where the copy calls the translator. */
struct exit {
    enum { EXIT_TO_LINK, EXIT_INDIRECT, EXIT_LOG_FULL, EXIT_SYSTEM_CALL } reason;
    struct target target; /* the next block; for a system call, the one after it */
    uint8_t *place;       /* the end of the jump to link, or else where the copy goes on */
};

enum { LOG_BYTES = 64 << 10, LOG_END_ALIGNMENT = 16 << 20, INDIRECT_SLOTS = 1 << 16, BLOCK_BUCKETS = 1 << 14 };
enum { MOST_BLOCK_INSTRUCTIONS = 200, MOST_BLOCK_BYTES = 64 << 10 /* of its copy, or of its data */ };

/* One mapping, so that the copy reaches every member relative to its own address. */
struct translator {
    /* The first half ends at a multiple of LOG_END_ALIGNMENT, so one byte of an address tells that it is full. */
    uint64_t log[2 * LOG_BYTES / 8];
    uint8_t stack[256 << 10];
    uint8_t vector_state[4096];

    /* The copy uses these. */
    uint64_t *log_end;
    uint64_t spilled[3], stack_pointer;
    uintptr_t indirect_target;
    uint64_t exit; /* its offset in `data` */
    const void *resume, *self, *switch_routine;
    uint32_t indirect[2][INDIRECT_SLOTS]; /* by for_kernel and an address's low bits: an offset in `indirect_code` */

    atomic_flag lock; /* held by its thread while in the translator, and by the one that reports */
    uint8_t *code_end, *leave, *indirect_code[2];
    size_t data_used;
    const uint64_t *log_read;
    uint64_t system_calls;
    struct block *buckets[BLOCK_BUCKETS], *newest;
    struct model model;
    struct translator *older;

    _Alignas(4096) uint8_t data[32 << 20];
    uint8_t code[64 << 20];
};

struct decoded {
    uintptr_t address;
    ZydisDecodedInstruction info;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static inline const uint8_t *bytes_at(uintptr_t address) {
    return (const uint8_t *)address; // NOLINT(performance-no-int-to-ptr): addresses come from registers
}

/* module.c: both keep the first reason. Without counts, threads go on in the original code or in the copy. */
void counts_give_up(const char *reason);
void events_are_inexact(const char *reason);

/* libraries.c: notes the libraries that are loaded now. With several threads, those that make them wait are taken for
 * the harness's, since the length of a wait is chance. */
void libraries_note(const char *glue, bool is_threaded);
/* Also sets target->for_kernel to what holds from there on. Code that lies in no library is the kernel's. */
const struct library *library_enter(struct target *target);
bool library_is_counted(const struct library *library, bool for_kernel);

/* threads.c */

/* NULL, after giving up, if there is no room. */
struct translator *translator_new(void);
/* The others follow through `older`. */
struct translator *translator_newest(void);
void translator_lock(struct translator *translator);
void translator_unlock(struct translator *translator);
/* Zeroed room in `data`. */
void *translator_allocate(struct translator *translator, size_t bytes);
/* Has all other threads go on in copies. */
void threads_capture(void);

/* dispatch.c */

/* Emits the code by which a new translator's copies call it. */
void dispatch_prepare(struct translator *translator);
/* Runs a copy of call(context). False if the thread has left the copy on its way. */
bool dispatch_call(struct translator *translator, void (*call)(void *), void *context);
/* Has the model read what the log has gained. Needs the lock. */
void dispatch_read_log(struct translator *translator);

/* translate.c: the copy of the block at that address, or after giving up, the address itself. */
const uint8_t *translate(struct translator *translator, struct target target);

/* branches.c: these emit the ends of a block. All registers hold the program's values there. */

void emit_exit(struct translator *translator, struct exit exit);
void emit_jump_to(struct translator *translator, struct target target);
/* A jump, call, return or system call. */
void emit_branch(struct translator *translator, const struct decoded *branch, bool for_kernel);
/* Has indirect branches to the target go straight to its copy from now on. */
void link_indirect(struct translator *translator, struct target target, const uint8_t *copy);
/* 0 unless it is a direct jump or call. */
uintptr_t branch_target(const struct decoded *branch);
/* A conditional jump on the flags, unlike jrcxz and loop. */
bool branch_tests_flags(const struct decoded *branch);

/* accesses.c: a block's record in the log. */
struct record {
    int log, spare; /* two registers that the block does not use; the first points to the record */
    unsigned words;
    struct block_accesses *block;
};

/* Emits what logs the memory that the instruction is about to access. */
void log_accesses(struct translator *translator, struct record *record, const struct decoded *instruction);
/* Follows a string instruction with a `rep` prefix. */
void log_string_ends(struct translator *translator, struct record *record, const struct decoded *instruction);
bool is_repeated(const struct decoded *instruction);
